//! Adds names to a list literal, or to a string of names and commas.

use super::splice::{Splice, around, first_line, last_line, line_break};
use crate::project::Language;
use crate::syntax::tree::{Kind, Node, Slot};

/// What stands on each side of the name in an item of a list, quotes included.
pub struct ItemForm {
    before: String,
    after: String,
}

impl ItemForm {
    /// The form of an item that is a string, or calls around one string; and that string.
    pub fn of(item: Node<'_>) -> Option<(Self, &str)> {
        let mut strings = item.subtree().filter(|node| node.kind() == Kind::String);
        let string = strings.next().filter(|_| strings.next().is_none())?;
        let is_plain = |node: Node| {
            matches!(node.kind(), Kind::String | Kind::Call | Kind::Member | Kind::Name | Kind::Root)
                || node.slot() == Slot::Type
        };
        let (before, after) = around(item);
        // Rust's `&` and `?` are no part of the node.
        let is_whole = !before.ends_with(['&', '*']) && after.trim_start().starts_with([',', ']', ')', '}', '/', '#']);
        let is_whole = is_whole || first_line(after).is_empty();
        let start = string.span().start - item.span().start + string.text().rfind(string.name())?;
        let (before, after) = (&item.text()[..start], &item.text()[start + string.name().len()..]);
        let form = Self { before: before.to_owned(), after: after.to_owned() };
        (is_whole && !string.name().is_empty() && item.subtree().all(is_plain)).then(|| (form, string.name()))
    }

    pub fn spell(&self, name: &str) -> String {
        [&self.before, name, &self.after].concat()
    }
}

/// `Type::constructor("name")`, for a Rust list whose item is a constant of the `module` that also has the type.
pub fn item_like_constant<'a>(
    constant: Node<'a>,
    module: &str,
    type_name: &str,
    constructor: &str,
) -> Option<ItemForm> {
    let scopes = || constant.upward().filter(|outer| matches!(outer.kind(), Kind::Block | Kind::Module));
    let inner_module = scopes().find(|scope| scope.kind() == Kind::Module)?;
    let imported = |name: &str| {
        let statements = scopes().filter(|&scope| inner_module.contains(scope)).flat_map(Node::children);
        let mut imports = statements.filter(|statement| statement.kind() == Kind::Use);
        imports.find(|import| import.child(Slot::Target).is_some_and(|it| it.name() == name))?.child(Slot::Value)
    };
    let full = if constant.kind() == Kind::Name { imported(constant.name())? } else { constant };
    let owner = full.child(Slot::Object).filter(|owner| owner.name() == module)?;
    let parts: Vec<_> = std::iter::successors(Some(owner), |part| part.child(Slot::Object)).collect();
    // `crate` and `super` lead to a module of the project, which need not have the type.
    if parts.iter().any(|part| !matches!(part.kind(), Kind::Member | Kind::Root)) {
        return None;
    }
    let path: String = parts.iter().rev().flat_map(|part| [part.name(), "::"]).collect();
    // Another crate's type of that name may be another type.
    let first_name = |path: Node<'a>| path.subtree().last().map_or("", Node::name);
    let library = first_name(imported(first_name(owner)).unwrap_or(owner));
    let path = if imported(type_name).map(first_name) == Some(library) { "" } else { &path };
    Some(ItemForm { before: format!("{path}{type_name}::{constructor}(\""), after: "\")".to_owned() })
}

/// Whether no declared type fixes the length or the items of a list that is used at `site`.
pub fn is_growable(language: Language, list: Node, site: Node) -> bool {
    match language {
        Language::Python => true,
        Language::TypeScript => {
            let holders = list.upward().skip(1).take_while(|outer| outer.kind() != Kind::Record);
            let mut types = holders.take(2).flat_map(|outer| outer.all(Slot::Type)).flat_map(Node::subtree);
            types.all(|part| match part.kind() {
                Kind::Name => matches!(part.name(), "Array" | "ReadonlyArray" | "const"),
                kind => !matches!(kind, Kind::List | Kind::String | Kind::Member),
            })
        }
        Language::Rust => {
            let before = around(list).0;
            let is_argument = site.contains(list) && list.slot() == Slot::Argument;
            let is_bound = list.parent_as(Slot::Value).is_some_and(|binding| {
                let header = before.get(binding.span().start..).unwrap_or_default();
                binding.kind() == Kind::Binding && !header.contains(';')
            });
            let length = format!("; {}]", list.children().count());
            let is_sized = [list, site].iter().any(|node| node.root().text().contains(&length));
            // A pair such as `(name, value)` is lowered as a list too.
            list.text().starts_with('[') && (before.ends_with("vec!") || is_argument || is_bound && !is_sized)
        }
    }
}

/// Adds items after the last, on lines of their own if that has one.
pub fn append_items(list: Node, items: &[String]) -> Option<Vec<Splice>> {
    let last = list.children().last()?;
    let (end, (before, after)) = (last.span().end, around(last));
    let tail = &after[..list.span().end - end];
    let has_comma = tail.trim_start_matches(' ').starts_with(',');
    let rest_of_line = first_line(tail).trim_start_matches([' ', ',']).trim();
    let ends_line = tail.contains('\n') && (rest_of_line.is_empty() || rest_of_line.starts_with(['#', '/']));
    let closes = matches!(rest_of_line, "" | "]" | ")" | "}");
    let goes_on = tail.lines().skip(1).any(|line| line.trim_start().starts_with([',', '.', '?']));
    if goes_on || !ends_line && !closes || rest_of_line.starts_with("/*") {
        return None;
    }
    let each = |separator: &str| items.iter().flat_map(|item| [separator, item]).collect::<String>();
    let Some(line) = line_break(before) else {
        let is_tight = last_line(before).ends_with(',');
        return Some(vec![Splice::insert(end, each(if is_tight { "," } else { ", " }))]);
    };
    let lines = each(&format!(",{line}"));
    if !ends_line || rest_of_line.is_empty() {
        return Some(vec![Splice::insert(end, lines)]);
    }
    // The comment stays with its item.
    let below = |text| Splice::insert(end + first_line(tail).len(), text);
    if has_comma {
        Some(vec![below(format!("{},", &lines[1..]))])
    } else {
        Some(vec![Splice::insert(end, ",".to_owned()), below(lines[1..].to_owned())])
    }
}

/// Adds names after the last in a string.
pub fn append_to_string(string: Node, names: &[String]) -> Option<Splice> {
    let (content, listed) = (string.name(), string.name().trim_end_matches([' ', ',']));
    let end = string.span().start + string.text().rfind(content)? + listed.len();
    let separator = if listed.contains(',') && !listed.contains(", ") { "," } else { ", " };
    let added = names.iter().flat_map(|name| [separator, name]).collect();
    listed.ends_with(|last: char| last.is_ascii_alphanumeric()).then(|| Splice::insert(end, added))
}
