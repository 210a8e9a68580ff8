//! Finds the reads of a field, for taint that is stored in an object.

use rustc_hash::FxHashMap;

use crate::analysis::program::Program;
use crate::syntax::{Kind, Node, Slot};

/// A field of the project's classes or records, or of objects that nothing is known of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Field<'a> {
    pub owner: Owner<'a>,
    pub name: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Owner<'a> {
    /// A class, a record or a module.
    Object(Node<'a>),
    /// Those instances of a class that are made with a tainted value.
    Allocation { class: Node<'a> },
    /// A framework's object, by the name that it goes by: the `state` of `request.state.session_id`.
    Unknown(&'a str),
}

/// Each read of a field with the expression that it is read from, by the field's name.
pub struct FieldReads<'a>(FxHashMap<&'a str, Vec<(Node<'a>, Node<'a>)>>);

/// The name and the object of `a.name`, `a["name"]`, `a.get("name")`, or of `name` in the pattern `{ name }`.
pub fn field_read<'a>(program: &Program<'a>, node: Node<'a>) -> Option<(&'a str, Node<'a>)> {
    let literal = |key: Node<'a>| (key.kind() == Kind::String).then(|| key.name());
    match node.kind() {
        Kind::Member if !matches!(node.slot(), Slot::Callee | Slot::Target) => {
            Some(node.name()).zip(node.child(Slot::Object))
        }
        Kind::Index if node.slot() != Slot::Target => literal(node.child(Slot::Key)?).zip(node.child(Slot::Object)),
        Kind::Call if program.idioms.lookups.has_method(node) => {
            literal(node.positional().next()?).zip(node.receiver())
        }
        Kind::Entry if node.child(Slot::Target).is_some() => Some(node.name()).zip(node.parent()),
        _ => None,
    }
}

impl<'a> FieldReads<'a> {
    pub fn new(program: &Program<'a>) -> Self {
        let mut reads = FxHashMap::<_, Vec<_>>::default();
        for node in program.nodes() {
            if let Some((name, object)) = field_read(program, node) {
                reads.entry(name).or_default().push((node, object));
            }
        }
        Self(reads)
    }

    /// `is_deep` if the taint lies too far inside the field for an access path to follow it.
    pub fn of(&self, program: &Program<'a>, field: Field<'a>, is_deep: bool) -> Vec<Node<'a>> {
        let may_be = |object: Node<'a>, owner: Node<'a>| {
            let is_kin = |own: Node<'a>| program.lineage(own).contains(&owner) || program.lineage(owner).contains(&own);
            program.objects(object).any(|own| own == owner || is_kin(own))
        };
        let is_unknown = |object: Node<'a>| program.objects(object).next().is_none();
        // `req` and `request` are one thing, and a tool's `args` another.
        let is_alike = |one: &str, other: &str| one == other || one.len() >= 3 && other.starts_with(one);
        let reads = self.0.get(field.name).into_iter().flatten().filter(|&&(_, object)| match field.owner {
            Owner::Object(owner) => may_be(object, owner),
            Owner::Allocation { class } => may_be(object, class) && (is_deep || !is_fresh(program, object)),
            Owner::Unknown(name) => {
                is_unknown(object) && (is_alike(name, object.head_name()) || is_alike(object.head_name(), name))
            }
        });
        reads.map(|&(read, _)| read).collect()
    }
}

/// Whether an object was just made, or is a local variable for one, as in `b = Box(sku)` or `b = Box::new(sku)`.
/// Its access paths say what it was made with, so it takes nothing from the other instances of its class.
pub fn is_fresh<'a>(program: &Program<'a>, object: Node<'a>) -> bool {
    let binding = program.declaration(object).and_then(|declared| declared.parent_as(Slot::Target));
    let bound = binding.filter(|it| it.kind() == Kind::Binding).and_then(|it| it.child(Slot::Value));
    let made = bound.unwrap_or(object);
    let makers = program.targets(made);
    let is_made_here = |source: &Node<'a>| {
        !program.constructed(*source).is_empty()
            && (*source == made || makers.iter().any(|maker| maker.contains(*source)))
    };
    let is_annotation = |source: &Node<'a>| source.kind() == Kind::Binding || source.is_in_type();
    let mut sources = program.sources(object);
    sources.retain(|source| !is_annotation(source));
    !sources.is_empty() && sources.iter().all(is_made_here)
}
