//! What holds of every tree, whatever the text. The unit tests and the fuzz targets share it.

use std::ops::Range;

use super::tree::Tree;

/// Panics unless every range of the tree lies inside its text, on character boundaries.
pub fn assert_sound(tree: &Tree) {
    let is_inside = |range: Range<usize>| tree.text.get(range).is_some();
    // A made-up name lies past the end of the text.
    let names = [&*tree.text, &tree.made_up_names].concat();
    for (node, data) in tree.root().subtree().zip(&tree.nodes) {
        let (kind, name) = (node.kind(), data.name.start as usize..data.name.end as usize);
        assert!(is_inside(node.span()), "the span of a {kind:?} is {:?}", node.span());
        assert!(is_inside(node.focus()), "the focus of a {kind:?} is {:?}", node.focus());
        assert_eq!(names.get(name.clone()), Some(node.name()), "the name of a {kind:?} is {name:?}");
    }
    assert_eq!(tree.root().subtree().count(), tree.node_count(), "a node was left open, or closed twice");
    assert!(tree.test_ranges.iter().cloned().all(is_inside), "the test code is at {:?}", tree.test_ranges);
    assert!(tree.lost_from.is_none_or(|at| is_inside(at..at)), "the text is lost from {:?}", tree.lost_from);
}
