//! Finds the files to audit and groups them into packages. Knows nothing of syntax or MCP.

mod classify;
mod dependencies;
mod dependency;
mod discover;
mod document;
mod folders;
mod generated;
mod git;
mod git_index;
mod lock;
mod lockfile;
mod manifest;
mod package;
mod placement;
mod read;
mod shebang;
mod siblings;
mod specifier;
mod store;
mod version;
mod walk;

pub use crate::model::{FilePath, Language, Scope, Skipped};
pub use classify::SHELL;
pub use dependencies::Dependencies;
pub use dependency::{Dependency, Source};
pub use discover::{Error, Exclude, OtherFile, Project, Walk, discover};
pub use document::Location;
pub use generated::says_generated;
pub use git::outermost;
pub use package::{Package, Sibling, SourceFile};
pub use placement::{Placement, is_passed_over, is_side_word};
pub use read::{Unread, read, read_text};
