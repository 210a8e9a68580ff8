//! Finds the syntax errors in a tree-sitter tree, and says where the first one hides code.

use tree_sitter::Node;

#[derive(Clone, Copy, Debug, Default)]
pub struct Errors {
    pub count: usize,
    /// How much text the errors that hide code cover. A missing token counts as one byte.
    pub hidden_bytes: usize,
    /// Where the first of those starts.
    pub first_hidden: Option<usize>,
}

impl Errors {
    pub fn find(root: Node, text: &[u8]) -> Self {
        let mut errors = Self::default();
        // Each node comes with the kind of its parent, and with whether that is inside an error.
        let mut pending = Vec::new();
        if root.has_error() {
            pending.push((root, "", false));
        }
        while let Some((node, parent, is_nested)) = pending.pop() {
            let broken: Vec<Node> = node.children(&mut node.walk()).filter(Node::has_error).collect();
            // A missing line break or indent has no node, and shows only in its parent.
            let is_error = node.is_error() || broken.is_empty();
            errors.count += usize::from(is_error);
            if is_error && !is_nested && !is_harmless(node, parent, text) {
                errors.hidden_bytes += if node.is_error() { node.byte_range().len().max(1) } else { 1 };
                errors.first_hidden.get_or_insert_with(|| start_of_trouble(node));
            }
            pending.extend(broken.into_iter().rev().map(|child| (child, node.kind(), is_nested || is_error)));
        }
        errors
    }
}

/// Whether the code around an error is parsed as it would be without. The grammar rejects nested classes in a
/// regular expression, such as `/[[a]/]/v`, and it wants a `!` in ``sql<A>`b` ``.
fn is_harmless(error: Node, parent: &str, text: &[u8]) -> bool {
    let skipped = text.get(error.byte_range()).unwrap_or_default();
    match parent {
        "regex" => !skipped.contains(&b'\n'),
        "non_null_expression" => error.is_missing(),
        _ => false,
    }
}

/// An error node may start with whole statements, which are lowered as usual. The trouble starts after them.
fn start_of_trouble(error: Node) -> usize {
    let is_whole = |node: &Node| {
        let endings = ["statement", "declaration", "definition", "comment"];
        !node.has_error() && endings.iter().any(|ending| node.kind().ends_with(ending))
    };
    let first_broken = error.children(&mut error.walk()).find(|child| !is_whole(child));
    first_broken.unwrap_or(error).start_byte()
}
