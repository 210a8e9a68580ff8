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
    /// The instances of a class that one call or struct literal makes.
    Allocation { class: Node<'a>, site: Node<'a> },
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

    pub fn of(&self, program: &Program<'a>, field: Field<'a>) -> Vec<Node<'a>> {
        let may_be = |object: Node<'a>, owner: Node<'a>| {
            let is_kin = |own: Node<'a>| program.lineage(own).contains(&owner) || program.lineage(owner).contains(&own);
            program.objects(object).any(|own| own == owner || is_kin(own))
        };
        let is_unknown = |object: Node<'a>| program.objects(object).next().is_none();
        // Only a name of several words, as `session_id` and not `id`, tells a field by itself.
        let is_distinct = field.name.trim_matches('_').contains(|letter: char| letter == '_' || letter.is_uppercase());
        let reads = self.0.get(field.name).into_iter().flatten().filter(|&&(_, object)| match field.owner {
            Owner::Object(owner) => may_be(object, owner),
            Owner::Allocation { class, site } => may_be(object, class) && !is_made_elsewhere(program, object, site),
            Owner::Unknown(name) => is_unknown(object) && (is_distinct || object.head_name() == name),
        });
        reads.map(|&(read, _)| read).collect()
    }
}

/// Whether an object is surely made by other calls than `site`, as `b` is in `a = Box(sid); b = Box(sku)`.
fn is_made_elsewhere<'a>(program: &Program<'a>, object: Node<'a>, site: Node<'a>) -> bool {
    let sources = program.sources(object);
    !sources.is_empty() && sources.iter().all(|&source| source != site && !program.constructed(source).is_empty())
}
