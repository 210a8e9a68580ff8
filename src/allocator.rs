//! Both parsers make a small allocation for every token. With mimalloc an audit takes a sixth less time.

use libmimalloc_sys::{mi_calloc, mi_free, mi_malloc, mi_realloc};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Must run before any thread starts and before anything is parsed.
pub fn share_with_tree_sitter() {
    let allocator = tree_sitter::Allocator { malloc: mi_malloc, calloc: mi_calloc, realloc: mi_realloc, free: mi_free };
    // SAFETY: the four functions are of one allocator, and no tree-sitter object or other thread exists yet.
    unsafe { tree_sitter::set_allocator(Some(allocator)) };
}
