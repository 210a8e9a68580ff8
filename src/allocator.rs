//! Both parsers make a small allocation for every token, so they share mimalloc. Counting there also bounds a parse.

use std::cell::Cell;
use std::ffi::c_void;

use libmimalloc_sys::{mi_calloc, mi_free, mi_malloc, mi_option_purge_delay, mi_option_set, mi_realloc};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

thread_local! {
    static REQUESTED: Cell<usize> = const { Cell::new(0) };
}

/// The bytes that tree-sitter has asked for on this thread, freed or not. It wraps around.
pub fn requested_by_tree_sitter() -> usize {
    REQUESTED.get()
}

unsafe extern "C" fn counting_malloc(size: usize) -> *mut c_void {
    REQUESTED.set(REQUESTED.get().wrapping_add(size));
    // SAFETY: any size may be asked for.
    unsafe { mi_malloc(size) }
}

/// Must run before any thread starts and before anything is parsed.
pub fn configure() {
    // Memory that went back to the system would have to be zeroed again for the next package.
    // SAFETY: no other thread exists yet.
    unsafe { mi_option_set(mi_option_purge_delay, -1) };
    // Nodes and stack entries, which are what can grow without measure, come from `malloc`.
    let allocator =
        tree_sitter::Allocator { malloc: counting_malloc, calloc: mi_calloc, realloc: mi_realloc, free: mi_free };
    // SAFETY: the four functions are of one allocator, and no tree-sitter object or other thread exists yet.
    unsafe { tree_sitter::set_allocator(Some(allocator)) };
}
