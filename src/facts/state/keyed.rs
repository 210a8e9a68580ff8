//! Finds the containers that are keyed by a session, or that hold its transport.

use std::collections::BTreeMap;

use super::holders::{all_writes, hit};
use super::writes::{Write, lookup_at};
use crate::analysis::Holder;
use crate::catalog::PackageId;
use crate::facts::code::Code;
use crate::facts::hit::Hit;
use crate::facts::sources::Tainted;
use crate::facts::symbols::QualifiedName;
use crate::model::Confidence;
use crate::syntax::{Kind, Node, Slot};

/// A key that is further from its source than this many calls and fields gives a finding of medium confidence.
const SURE_DISTANCE: usize = 7;

/// What makes a container a session's.
#[derive(Clone, Copy)]
struct Cause {
    package: Option<PackageId>,
    confidence: Confidence,
}

struct Keyed<'k, 'a> {
    code: Code<'k, 'a>,
    /// The type that is looked for, with its `$`.
    wanted: String,
    /// What is made from values of that type, if they are sources of taint.
    tainted: Option<&'k Tainted<'a>>,
}

/// The writes to each container, by its declaration.
type Found<'a> = BTreeMap<Node<'a>, (Cause, Vec<Write<'a>>)>;

/// Containers whose key is a value of that type, or is made from one.
pub fn containers<'a>(code: Code<'_, 'a>, type_name: &str, tainted: Option<&Tainted<'a>>) -> Vec<Hit<'a>> {
    let keyed = Keyed { code, wanted: format!("${type_name}"), tainted };
    if !keyed.is_anywhere() {
        return Vec::new();
    }
    let mut found = keyed.written(|write| {
        let key = write.key?;
        // A set of ids or of pairs is a table. A list of lines, errors or records that name the session is a log.
        match write.is_unkeyed(code.catalog) {
            false => keyed.cause(key, true),
            true if code.catalog.spellings.set_writes.has(write.site.head_name()) => {
                keyed.cause(key, key.kind() == Kind::List)
            }
            true => keyed.cause(key, false).filter(|_| !keyed.is_text(key)),
        }
    });
    keyed.add_looked_up(&mut found);
    keyed.hits(found)
}

/// Containers that keep a value of that type, under any key.
pub fn of_values<'a>(code: Code<'_, 'a>, type_name: &str) -> Vec<Hit<'a>> {
    let keyed = Keyed { code, wanted: format!("${type_name}"), tainted: None };
    if !keyed.is_anywhere() {
        return Vec::new();
    }
    keyed.hits(keyed.written(|write| keyed.cause(write.value.filter(|_| is_computed(write))?, true)))
}

/// Whether a write picks its key as it runs, and does not set a field by name.
fn is_computed(write: &Write) -> bool {
    write.key.is_some_and(|key| !matches!(key.kind(), Kind::String | Kind::Number))
}

impl<'k, 'a> Keyed<'k, 'a> {
    /// Most programs have no such value, and are spared the search.
    fn is_anywhere(&self) -> bool {
        self.tainted
            .map_or_else(|| self.code.symbols.has(&self.wanted), |tainted| tainted.taint.nodes().next().is_some())
    }

    /// With `by_part`, a tuple, a record or an instance counts if one of its parts does.
    fn cause(&self, node: Node<'a>, by_part: bool) -> Option<Cause> {
        let Some(tainted) = self.tainted else {
            let parts = node.all(Slot::Item).map(Node::unnamed).filter(|_| by_part);
            let name = std::iter::once(node).chain(parts).find_map(|part| self.type_of(part))?;
            return Some(Cause { package: name.package, confidence: name.confidence() });
        };
        let distance = if by_part { tainted.taint.distance_as_key(node) } else { tainted.taint.distance(node) }?;
        let (package, confidence) = tainted.source_of(node);
        Some(Cause { package, confidence: if distance > SURE_DISTANCE { Confidence::Medium } else { confidence } })
    }

    /// Whether the id was formatted into a string on its way to a node.
    fn is_text(&self, node: Node<'a>) -> bool {
        let is_formatted = |it: &Node| {
            matches!(it.kind(), Kind::Template | Kind::Other)
                || it.kind() == Kind::Call && self.code.catalog.idioms.serializers.has_call(*it)
        };
        self.tainted.is_some_and(|tainted| tainted.taint.flow_to(node).iter().any(is_formatted))
    }

    fn type_of(&self, node: Node<'a>) -> Option<&'k QualifiedName> {
        let Code { program, symbols, .. } = self.code;
        let classes = program.objects(node).filter(|object| object.kind().is_class());
        let all = program.symbols(node).chain(classes.flat_map(|class| program.inherited(class)));
        all.map(|symbol| symbols.name_of(symbol)).find(|name| name.path == self.wanted)
    }

    fn written(&self, cause_of: impl Fn(&Write<'a>) -> Option<Cause>) -> Found<'a> {
        let mut found = Found::new();
        for write in all_writes(self.code) {
            let Some(cause) = cause_of(&write) else { continue };
            for place in self.places(write) {
                found.entry(place).or_insert((cause, Vec::new())).1.push(write);
            }
        }
        found
    }

    /// A table that makes up the id when it adds an entry is known by the lookups that come later.
    fn add_looked_up(&self, found: &mut Found<'a>) {
        let Code { program, catalog, .. } = self.code;
        let mut asked = BTreeMap::new();
        for (container, key) in program.nodes().filter_map(|node| lookup_at(node, catalog)) {
            // That is a guess already, and is too weak where the key's being the id is another.
            let Some(cause) = self.cause(key, false).filter(|it| it.confidence == Confidence::High) else { continue };
            let lasts = |holder: &Holder| holder.owner.kind() == Kind::Module || holder.owner.kind().is_class();
            let places = program.holders(container).into_iter().filter(lasts).map(|holder| holder.declared);
            asked.extend(places.filter(|place| !found.contains_key(place)).map(|place| (place, cause)));
        }
        for write in all_writes(self.code).take_while(|_| !asked.is_empty()).filter(is_computed) {
            for (place, &cause) in self.places(write).iter().filter_map(|place| asked.get_key_value(place)) {
                found.entry(*place).or_insert((cause, Vec::new())).1.push(write);
            }
        }
    }

    /// The declarations of the lasting containers that a write changes, or else the container's own expression.
    fn places(&self, write: Write<'a>) -> Vec<Node<'a>> {
        let program = self.code.program;
        let mut holders = program.holders(write.container);
        // A list of constants may be copied into a container, but is none itself.
        let is_filled = |value: Node| value.kind() == Kind::List && value.children().next().is_some();
        holders.retain(|holder| !holder.declared.statement().child(Slot::Value).is_some_and(is_filled));
        if holders.is_empty() {
            // A container that is made only to be passed to a call does not outlast it.
            let is_made = |source: &Node| {
                matches!(source.kind(), Kind::Call | Kind::Record | Kind::List) && source.slot() == Slot::Argument
            };
            return Vec::from_iter((!program.sources(write.container).iter().all(is_made)).then_some(write.container));
        }
        // What a function makes and fills itself is gone when it returns, unless it is a store's client.
        let is_temporary = |holder: &Holder| {
            holder.declared.kind() == Kind::Declare && holder.declared.function() == write.site.function()
        };
        let is_store = write.site.kind() == Kind::Call
            && !write.is_unkeyed(self.code.catalog)
            && write.key.is_some_and(|key| key.kind() == Kind::Template);
        holders.retain(|holder| is_store || !is_temporary(holder) || write.site.function().is_none());
        holders.into_iter().map(|holder| holder.declared).collect()
    }

    fn hits(&self, found: Found<'a>) -> Vec<Hit<'a>> {
        let found = found.into_iter().filter_map(|(place, (Cause { package, confidence }, writes))| {
            let key = writes.iter().find_map(|write| write.key)?;
            let mut hit = Hit { package, confidence, ..hit(self.code, place, key.text(), &writes) };
            let sources = writes.iter().map(|write| self.tainted?.guarded_source(write.key?));
            hit.container.as_mut()?.guarded_source = sources.collect::<Option<Vec<_>>>().map(|sources| sources[0]);
            Some(hit)
        });
        found.collect()
    }
}
