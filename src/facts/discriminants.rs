//! Finds the uses of the project's own classes, variants and schemas that stand for one method.
//!
//! ```text
//! class Ping(BaseModel): method: Literal["ping"]
//! enum Request { #[serde(rename = "ping")] Ping }
//! const Ping = z.object({ method: z.literal("ping") });
//! ```

use rustc_hash::{FxHashMap, FxHashSet};

use super::code::Code;
use super::literals::{LiteralUse, Literals};
use crate::catalog::Position;
use crate::syntax::{Kind, Node, Slot};

/// A class, or the `Declare` of a variant or a schema.
type Definition<'a> = (Node<'a>, &'static str);

/// Each place that makes or tests for such a message, with its method.
pub fn uses<'a>(code: Code<'_, 'a>, literals: &Literals<'_, 'a>) -> Vec<(Node<'a>, &'static str, LiteralUse<'a>)> {
    let program = code.program;
    let mut definitions: Vec<_> = program.nodes().filter_map(|node| definition(code, node)).collect();
    // LSP's `initialize` has a class too, and stands in a file without any method that only MCP has.
    let own = definitions.iter().filter(|(_, method)| !code.catalog.methods.is_shared(method));
    let mcp_files: FxHashSet<_> = own.map(|(defined, _)| defined.file()).collect();
    definitions.retain(|(defined, _)| mcp_files.contains(&defined.file()));
    let mut by_name = FxHashMap::<_, Vec<_>>::default();
    for &(defined, method) in &definitions {
        by_name.entry(defined.name()).or_default().push((defined, method));
    }
    let mut found = Vec::new();
    let names = program.nodes().take_while(|_| !by_name.is_empty());
    for name in names.filter(|node| matches!(node.kind(), Kind::Name | Kind::Member)) {
        for &(defined, method) in by_name.get(name.head_name()).into_iter().flatten() {
            if refers_to(code, name, defined) {
                found.extend(usage(code, literals, name, defined).map(|usage| (name, method, usage)));
            }
        }
    }
    found
}

fn definition<'a>(code: Code<'_, 'a>, node: Node<'a>) -> Option<Definition<'a>> {
    let (program, catalog) = (code.program, code.catalog);
    let class = node.parent().filter(|outer| outer.kind() == Kind::Class);
    if class.is_some() && node.attributes().next().is_some() {
        let method = node.serialized_names().iter().find_map(|name| catalog.methods.named(name))?;
        let variant = node.child(Slot::Target).unwrap_or(node);
        // A field that is called `ping` on the wire is no message.
        return variant.name().starts_with(char::is_uppercase).then_some((variant, method));
    }
    let key = match node.kind() {
        Kind::Binding => node.child(Slot::Target).filter(|_| class.is_some())?,
        Kind::Entry => node,
        _ => return None,
    };
    if !catalog.idioms.method_keys.has(key.name()) {
        return None;
    }
    let values = node.all(Slot::Value).flat_map(Node::subtree).flat_map(|part| program.constants(part));
    let mut spelled: Vec<_> = values.map(Node::name).chain(node.literal_types()).collect();
    spelled.dedup();
    let [only] = spelled[..] else { return None };
    let is_schema = node.function().is_none() && node.unnamed().kind() == Kind::Call;
    let defined = class.or_else(|| node.statement().child(Slot::Target).filter(|_| is_schema))?;
    Some((defined, catalog.methods.named(only)?))
}

fn refers_to<'a>(code: Code<'_, 'a>, name: Node<'a>, defined: Node<'a>) -> bool {
    let program = code.program;
    if name.is_in_import() || name.is_in_type() || name.slot() == Slot::Base {
        return false;
    }
    let enumeration = name.child(Slot::Object).into_iter().flat_map(|object| program.objects(object));
    program.declaration(name) == Some(defined) || enumeration.into_iter().any(|it| Some(it) == defined.class())
}

fn usage<'a>(
    code: Code<'_, 'a>,
    literals: &Literals<'_, 'a>,
    name: Node<'a>,
    defined: Node<'a>,
) -> Option<LiteralUse<'a>> {
    let used_as = |position, extent| Some(LiteralUse { positions: vec![position], ..LiteralUse::at(extent) });
    if let Some(test) = literals.of_type_test(name) {
        return Some(test);
    }
    if let Some(made) = name.parent_as(Slot::Callee) {
        // `Ping(**fields)` is made from a message that came in, and a `match` from a string makes a variant of one.
        let is_parsed = made.children().any(|argument| argument.kind() == Kind::Spread);
        let position = if is_parsed { Position::Tested } else { Position::Field };
        return used_as(position, made).filter(|_| !is_translated(code, made));
    }
    if name.parent_as(Slot::Object).is_some_and(|member| code.catalog.spellings.parsers.has(member.name())) {
        return used_as(Position::Tested, name);
    }
    // A class that is passed around is not sent by that. A variant without fields is the method's name itself.
    let is_variant = defined.kind() != Kind::Class && defined.class().is_some() && !is_translated(code, name);
    let mut usage = literals.of(name);
    usage.positions.retain(|position| is_variant || matches!(position, Position::Tested | Position::Registered));
    Some(usage)
}

/// Whether a value is what an arm for a method's name gives, as in `"ping" => Request::Ping`. The name is the use.
fn is_translated<'a>(code: Code<'_, 'a>, value: Node<'a>) -> bool {
    let arm = value.upward().find(|outer| outer.kind() == Kind::Arm);
    let patterns = arm.into_iter().flat_map(|arm| arm.all(Slot::Target)).flat_map(Node::subtree);
    patterns.flat_map(|part| code.program.constants(part)).any(|text| code.catalog.methods.named(text.name()).is_some())
}
