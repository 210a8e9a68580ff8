//! The parsed files of one program, and the packages that they belong to.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::imports::Target;
use crate::model::Gap;
use crate::project::{Package, Skipped, SourceFile};
use crate::syntax::{Node, Tree};

pub struct Loaded<'w> {
    /// Numbered in order, and sorted by member. Empty if no member has a sign of MCP.
    pub sources: Vec<Source<'w>>,
    pub members: Vec<Member<'w>>,
}

pub struct Source<'w> {
    pub file: &'w SourceFile,
    /// The position of its package among the members.
    pub member: usize,
    pub tree: Tree,
    /// By specifier.
    pub imports: FxHashMap<String, Target<'w>>,
}

/// One package of a program.
pub struct Member<'w> {
    pub package: &'w Package,
    /// Whether the run reports on it with this program. Otherwise it only informs the others.
    pub is_reported: bool,
    /// The positions of its files among the sources. Test helpers that another package imports are not among them.
    pub own: Range<usize>,
    /// For each source, whether it is an own file or one that those import, directly or not.
    pub(super) visible: Vec<bool>,
    pub reading: Reading,
}

/// How much of a package was read.
#[derive(Debug, Default)]
pub struct Reading {
    pub files_read: usize,
    pub test_files_left_out: usize,
    pub skipped: Vec<Skipped>,
    /// Those other than the skipped files.
    pub gaps: Vec<Gap>,
}

impl Loaded<'_> {
    /// The position of the member whose file holds a node.
    pub fn member_of(&self, node: Node) -> usize {
        self.sources[node.file()].member
    }
}

impl Member<'_> {
    pub fn owns(&self, node: Node) -> bool {
        self.own.contains(&node.file())
    }

    /// Whether a node lies in an own file, or in one that those import.
    pub fn sees(&self, node: Node) -> bool {
        self.visible[node.file()]
    }
}

impl Reading {
    pub(super) fn skip(&mut self, file: &SourceFile, reason: String) {
        if file.requested {
            self.skipped.push(Skipped { path: file.path.shown.clone(), reason });
        }
    }
}
