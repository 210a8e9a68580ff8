//! The condition `named`: the identifiers and strings that say what a piece of code is for.

use super::hit::Hit;
use super::literals::Literals;
use crate::analysis::Program;
use crate::catalog::NameScope;
use crate::syntax::{Kind, Node, Slot};

/// How many nodes on each side of a hit count as its statement. A `match` of 200 arms is one statement too.
const STATEMENT_NODES: usize = 40;

pub fn of<'a>(program: &Program<'a>, literals: &Literals<'_, 'a>, hit: &Hit<'a>, scope: NameScope) -> Vec<String> {
    let names = match (scope, &hit.container) {
        (NameScope::Itself, Some(container)) => return vec![container.name.clone()],
        (NameScope::Itself, None) => own(program, hit.node),
        (NameScope::Owner, _) => of_owner(literals, hit),
        (NameScope::Statement, _) => in_statement(hit.node),
        (NameScope::Contents, None) => Vec::new(),
        (NameScope::Contents, Some(container)) => {
            let values = container.values.iter().flat_map(|&value| program.upstream(value));
            let parts = values.flat_map(|value| std::iter::once(value).chain(value.all(Slot::Item)));
            let made = parts.filter(|part| matches!(part.kind(), Kind::Call | Kind::Entry)).map(Node::head_name);
            made.chain([&*container.holds]).collect()
        }
    };
    names.into_iter().map(str::to_owned).collect()
}

/// `sse.start()` and `sse_server().start()` are named by what stands before the dot too, and `self.start()` is not.
fn own<'a>(program: &Program<'a>, node: Node<'a>) -> Vec<&'a str> {
    let is_named = |owner: &Node<'a>| {
        owner.kind() == Kind::Call || program.objects(*owner).any(|object| object.kind() == Kind::Module)
    };
    std::iter::once(node).chain(node.receiver().filter(is_named)).map(Node::head_name).collect()
}

fn all_in<'a>(node: Node<'a>) -> impl Iterator<Item = &'a str> {
    node.subtree().take(STATEMENT_NODES).map(Node::head_name)
}

fn in_statement(node: Node<'_>) -> Vec<&str> {
    let close = node.id().saturating_sub(STATEMENT_NODES)..node.id() + STATEMENT_NODES;
    let statement = node.statement().ids();
    let names = (close.start.max(statement.start)..close.end.min(statement.end)).map(|id| node.by_id(id).head_name());
    names
        .chain(
            node.parent_as(Slot::Decorator)
                .into_iter()
                .flat_map(Node::attributes)
                .map(|attribute| attribute.key.as_str()),
        )
        .collect()
}

fn of_owner<'a>(literals: &Literals<'_, 'a>, hit: &Hit<'a>) -> Vec<&'a str> {
    let node = hit.node;
    match (node.kind(), node.parent()) {
        (Kind::Entry, Some(call)) if call.kind() == Kind::Call => vec![call.head_name()],
        (Kind::Entry, Some(record)) => [vec![record.head_name()], of_receiver(literals, record)].concat(),
        // `capabilities["roots"] = {}`
        (Kind::Member | Kind::Index, _) if node.slot() == Slot::Target && hit.positions.is_none() => {
            let object = node.child(Slot::Object).unwrap_or(node);
            vec![object.child(Slot::Key).unwrap_or(object).name()]
        }
        (Kind::Declare, _) => Vec::new(),
        _ => of_receiver(literals, node),
    }
}

/// The names of the key, variable, call or function that a node gives its value to, alone or in a list.
fn of_receiver<'a>(literals: &Literals<'_, 'a>, node: Node<'a>) -> Vec<&'a str> {
    let holder = |inner: &Node<'a>| {
        let outer = inner.parent()?;
        let holds = matches!(outer.kind(), Kind::List | Kind::Spread | Kind::And | Kind::Template)
            || outer.kind() == Kind::Record && inner.kind() == Kind::Spread;
        holds.then(|| literals.whole(outer))
    };
    let whole = std::iter::successors(Some(literals.whole(node)), holder).last().unwrap_or(node);
    let Some(outer) = whole.parent() else { return Vec::new() };
    let in_slot = |owner: Node<'a>, slot| owner.child(slot).into_iter().flat_map(all_in);
    match outer.kind() {
        Kind::Entry => in_slot(outer, Slot::Key).chain([outer.name()]).collect(),
        // `header("Accept", value)`
        Kind::Call => {
            let before = whole.earlier().find(Node::is_positional);
            before.into_iter().flat_map(all_in).chain([outer.head_name()]).collect()
        }
        Kind::Binding | Kind::Parameter | Kind::Assign => {
            in_slot(outer, Slot::Target).chain(in_slot(outer, Slot::Type)).collect()
        }
        Kind::Return | Kind::Function | Kind::Getter => {
            Vec::from_iter(outer.upward().find(|above| above.kind().is_function()).map(Node::name))
        }
        Kind::Compare(_) => outer.children().filter(|&side| side != whole).flat_map(all_in).collect(),
        Kind::Arm => outer.parent().into_iter().flat_map(|choice| in_slot(choice, Slot::Value)).collect(),
        _ => Vec::new(),
    }
}
