//! Finds where a call is given an option, however far from the call that is written.
//!
//! ```text
//! options = {"a": 1}
//! options["b"] = 2
//! partial(connect, c=3)(**options)      has the options a, b and c
//! ```

use super::edges::Flow;
use super::members::is_record;
use super::program::Program;
use super::sets::{ELEMENTS, SetId};
use crate::syntax::{Kind, Node, Slot};

/// One way in which an option gets its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Setting<'a> {
    /// The entry, the named argument, the target of the assignment, or the key in `options.set("a", 1)`.
    pub site: Node<'a>,
    pub value: Node<'a>,
}

/// The named arguments of a call, or the entries of a struct literal, that have this name.
fn own_entries<'a>(call: Node<'a>, name: &str) -> impl Iterator<Item = Setting<'a>> {
    let entries = call.children().filter(move |entry| entry.kind() == Kind::Entry && entry.name() == name);
    entries.map(|site| Setting { site, value: site.unnamed() })
}

impl<'a> Program<'a> {
    /// Where a call or a struct literal is given an option, as a named argument or in a record. `path` is dotted.
    pub fn options(&self, call: Node<'a>, path: &str) -> Vec<Setting<'a>> {
        let mut names = path.split('.');
        let first = names.next().unwrap_or_default();
        let mut found = Vec::new();
        let partials = call.all(Slot::Callee).flat_map(|callee| self.partials(callee));
        for call in std::iter::once(call).chain(partials) {
            found.extend(own_entries(call, first));
            for argument in call.positional() {
                found.extend(self.options_in(argument, first));
            }
        }
        for name in names {
            found = found.iter().flat_map(|outer| self.fields(outer.value, name)).collect();
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    fn options_in(&self, argument: Node<'a>, name: &str) -> Vec<Setting<'a>> {
        match (argument.kind(), argument.child(Slot::Value)) {
            (Kind::Spread, Some(record)) if argument.is_keyword_spread() => self.fields(record, name),
            // `f(...args)`, where one of the elements is the record.
            (Kind::Spread, Some(list)) => {
                let elements = self.objects(list).filter_map(|list| self.graph.find_field(list, ELEMENTS));
                elements.flat_map(|set| self.fields_in(set, name)).collect()
            }
            // The named arguments of another library's call are that call's own.
            (Kind::Call, _) if self.objects(argument).next().is_none() => Vec::new(),
            _ => self.fields(argument, name),
        }
    }

    /// Where a field is set on the records that a node may be.
    pub fn fields(&self, node: Node<'a>, name: &str) -> Vec<Setting<'a>> {
        let mut found = self.fields_in(SetId::of(node), name);
        match node.kind() {
            Kind::Call => found.extend(own_entries(node, name)),
            Kind::Name => found.extend(self.assigned_fields(node, name)),
            _ => {}
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    fn fields_in(&self, set: SetId, name: &str) -> Vec<Setting<'a>> {
        let records = self
            .all_objects_in(set)
            .into_iter()
            .flat_map(|object| self.lineage(object))
            .filter(|object| is_record(*object));
        let fields = records.filter_map(|record| self.graph.find_field(record, name));
        fields.flat_map(|field| self.settings_of(field)).collect()
    }

    /// What is set through a variable, whose value need not be a record that the project wrote:
    /// `let mut config = Config::default(); config.name = 1;` or `options.setdefault("name", 1)`.
    fn assigned_fields(&self, variable: Node<'a>, name: &str) -> Vec<Setting<'a>> {
        let set = self.scopes.lookup(variable).and_then(|(scope, _)| self.graph.find_field(scope, variable.name()));
        let Some(uses) = set.and_then(|set| self.written_through.get(&set)) else { return Vec::new() };
        let setting = |other: Node<'a>| {
            let access = other.parent_as(Slot::Object)?;
            if let Some(call) = access.parent_as(Slot::Callee).filter(|call| self.idioms.keyed_writes.has_method(*call))
            {
                let mut arguments = call.positional();
                let site = arguments.next().filter(|key| key.kind() == Kind::String && key.name() == name)?;
                return Some(Setting { site, value: arguments.next()? });
            }
            let key = access.child(Slot::Key).filter(|key| key.kind() == Kind::String).unwrap_or(access);
            let value = access.parent_as(Slot::Target)?.child(Slot::Value)?;
            (key.name() == name).then_some(Setting { site: access, value })
        };
        uses.iter().copied().filter_map(setting).collect()
    }

    /// The entries and assignments that fill the set of a field.
    pub(super) fn settings_of(&self, field: SetId) -> Vec<Setting<'a>> {
        let sources =
            self.graph.inflows(field).filter(|&(flow, source)| flow != Flow::Put && self.graph.is_node(source));
        let setting = |source: Node<'a>| match source.kind() {
            Kind::Assign => Some(Setting { site: source.child(Slot::Target)?, value: source.child(Slot::Value)? }),
            _ => source.parent().filter(|site| site.kind() == Kind::Entry).map(|site| Setting { site, value: source }),
        };
        sources.filter_map(|(_, source)| setting(self.node(source.0))).collect()
    }
}
