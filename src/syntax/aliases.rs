//! Links the uses of `b`, after `import { a as b }`, `import b from "a"` or their like, to the name `a`.

use rustc_hash::FxHashMap;

use super::imports::is_relative_import;
use super::tree::{Kind, Node, Slot};

/// The ids of each use and of the imported member or module, in order. An alias that the file also declares otherwise
/// has none.
pub fn find(root: Node) -> Vec<(u32, u32)> {
    let mut aliases: FxHashMap<_, _> = root.subtree().filter_map(renaming).map(|it| (it.0.name(), it)).collect();
    if aliases.is_empty() {
        return Vec::new();
    }
    let declares = |kind: Kind| matches!(kind, Kind::Declare | Kind::Class) || kind.is_function();
    for node in root.subtree().filter(|node| declares(node.kind())) {
        let is_same =
            |imported: Node| node.parent().and_then(renaming).is_some_and(|it| it.1.name() == imported.name());
        if aliases.get(node.name()).is_some_and(|&(_, imported)| !is_same(imported)) {
            aliases.remove(node.name());
        }
    }
    let uses = root.subtree().filter(|node| matches!(node.kind(), Kind::Name | Kind::Root));
    uses.filter_map(|node| Some((node.id() as u32, aliases.get(node.name())?.1.id() as u32))).collect()
}

/// The alias and what it stands for, if the node imports a member or a library's module under another name.
fn renaming(node: Node<'_>) -> Option<(Node<'_>, Node<'_>)> {
    let import = Some(node).filter(|node| matches!(node.kind(), Kind::Use | Kind::Binding))?;
    let alias = import.child(Slot::Target).filter(|target| target.kind() == Kind::Declare)?;
    let value = import.child(Slot::Value)?;
    let imported = match (import.kind(), value.kind()) {
        // A default export has no name of its own, so it goes by its module's.
        (Kind::Use, Kind::Member) if value.name() == "default" => value.child(Slot::Object).filter(is_library)?,
        (Kind::Use, Kind::Member | Kind::Root) => value,
        // `require("a")` is the module or its default export.
        (Kind::Binding, Kind::Or) => value.child(Slot::Item).filter(is_library)?,
        _ => Some(value).filter(is_library)?,
    };
    (alias.name() != imported.name()).then_some((alias, imported))
}

fn is_library(node: &Node) -> bool {
    node.kind() == Kind::Import && !is_relative_import(node.name())
}
