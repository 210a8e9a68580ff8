//! Renames locals and aliases imports. A name is left alone wherever the change might alter the program.

use std::collections::{BTreeMap, BTreeSet};

use super::random::Random;
use super::source::{Change, Source};
use mcp_migration_audit::project::Language;
use mcp_migration_audit::syntax::{Kind, Node, Slot, Tree};

/// The declarations and uses of each name that can be changed throughout the file by changing just those.
fn variables<'a>(source: &Source, tree: &'a Tree) -> Vec<Vec<Node<'a>>> {
    let mut by_name = BTreeMap::<&str, Vec<Node>>::new();
    let is_spelled = |node: &Node| tree.text[node.focus()] == *node.name() && node.kind() != Kind::String;
    tree.root().subtree().filter(is_spelled).for_each(|node| by_name.entry(node.name()).or_default().push(node));
    let lowered: BTreeSet<usize> = by_name.values().flatten().map(|node| node.focus().start).collect();
    for token in source.tokens.iter().filter(|token| !lowered.contains(&token.start)) {
        by_name.remove(&source.text[token.clone()]);
    }
    let separate = |(name, nodes): (&str, Vec<Node<'a>>)| {
        let (variables, others): (Vec<_>, Vec<_>) =
            nodes.into_iter().partition(|node| matches!(node.kind(), Kind::Declare | Kind::Name | Kind::Root));
        // As in the shorthand `{ name }`, where one token is both a key and a variable.
        let is_shared = |other: &Node| !other.is_in_import() && variables.iter().any(|it| it.focus() == other.focus());
        let is_item = |other: &Node| other.kind().is_function() || matches!(other.kind(), Kind::Class | Kind::Module);
        let is_captured = source.language == Language::Rust
            && ["}", ":"].iter().any(|end| source.text.contains(&format!("{{{name}{end}")));
        (!is_captured && !others.iter().any(|other| is_shared(other) || is_item(other))).then_some(variables)
    };
    by_name.into_iter().filter_map(separate).filter(|nodes| !nodes.is_empty()).collect()
}

fn is_local(declared: Node, language: Language) -> bool {
    let owner = declared.upward().skip(1).find(|outer| outer.kind().is_function() || outer.kind().is_class());
    // Python's callers may name a parameter.
    let is_keyword = language == Language::Python && declared.parent().is_some_and(|it| it.slot() == Slot::Parameter);
    owner.is_some_and(|owner| owner.kind().is_function()) && !is_keyword && !declared.is_in_import()
}

pub fn rename_locals(source: &Source, random: &mut Random) -> Vec<Change> {
    let (tree, mut changes) = (source.tree(), Vec::new());
    for (number, nodes) in variables(source, &tree).into_iter().enumerate() {
        let declared: Vec<Node> = nodes.iter().copied().filter(|node| node.kind() == Kind::Declare).collect();
        let is_bound = |node: &Node| declared.iter().any(|it| it.function().is_some_and(|scope| scope.contains(*node)));
        if declared.iter().all(|&node| is_local(node, source.language))
            && nodes.iter().all(|node| node.kind() != Kind::Root && is_bound(node))
            && nodes[0].name() != "_"
            && !random.one_in(4)
        {
            changes.extend(nodes.iter().map(|node| (node.focus(), format!("v{number}_"))));
        }
    }
    changes
}

/// What to write for the name that an import declares, so that it declares `alias`.
fn aliased(source: &Source, declared: Node, alias: &str) -> Option<String> {
    let import = declared.parent().filter(|parent| parent.kind() == Kind::Use && declared.function().is_none())?;
    let (name, value) = (declared.name(), import.child(Slot::Value)?);
    let before = source.tokens.iter().rev().skip_while(|token| token.start >= declared.focus().start);
    let mut before = before.map(|token| &source.text[token.clone()]);
    let keyword = before.find(|word| matches!(*word, "import" | "export" | "use" | "mod" | "crate"))?;
    let is_exported = keyword == "export"
        || source.path.ends_with("__init__.py")
        || keyword == "use" && matches!(before.next(), Some("pub" | ")"));
    let is_dotted = source.text[declared.focus().end..].starts_with('.');
    match value.focus() == declared.focus() {
        _ if is_exported || is_dotted || !matches!(keyword, "import" | "use") => None,
        true if source.language == Language::Rust
            && !source.text[declared.focus().end..].starts_with([';', ',', '}']) =>
        {
            None
        }
        true => Some(format!("{name} as {alias}")),
        false => Some(alias.to_owned()),
    }
}

pub fn alias_imports(source: &Source, random: &mut Random) -> Vec<Change> {
    let (tree, mut changes) = (source.tree(), Vec::new());
    for (number, nodes) in variables(source, &tree).into_iter().enumerate() {
        let (declared, uses): (Vec<Node>, Vec<Node>) = nodes.iter().partition(|node| node.kind() == Kind::Declare);
        let [declared] = declared[..] else { continue };
        let initial = if declared.name().starts_with(char::is_uppercase) { 'A' } else { 'a' };
        let alias = format!("{initial}{number}_");
        let Some(import) = aliased(source, declared, &alias) else { continue };
        if !uses.iter().any(|node| node.is_in_import()) && !random.one_in(4) {
            changes.push((declared.focus(), import));
            changes.extend(uses.iter().map(|node| (node.focus(), alias.clone())));
        }
    }
    changes
}
