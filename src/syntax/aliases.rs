//! Links the uses of `b`, after `import { a as b }` or its like, to the name `a`.

use rustc_hash::FxHashMap;

use super::tree::{Kind, Node, Slot};

/// The ids of each use and of the imported name, in order. An alias that the file also declares otherwise has none.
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

/// The alias and the member, if the node imports a member under another name.
fn renaming(node: Node<'_>) -> Option<(Node<'_>, Node<'_>)> {
    let import = Some(node).filter(|node| node.kind() == Kind::Use)?;
    let (alias, member) = (import.child(Slot::Target)?, import.child(Slot::Value)?);
    // A default export has no name but the importer's.
    (member.kind() == Kind::Member && ![alias.name(), "default"].contains(&member.name())).then_some((alias, member))
}
