//! Finds what points to MCP and cannot be audited.

mod embedded;
mod foreign;
mod libraries;
mod shell;

use super::names::McpNames;
use super::workspace::Workspace;
use crate::model::{Gap, GapKind};

pub(super) use libraries::unknown_libraries;

/// The gaps that lie outside the source files of every package.
pub fn outside_sources(workspace: &Workspace, names: &McpNames) -> Vec<Gap> {
    let project = workspace.project;
    let absent = project.absent.iter().filter(|absent| workspace.includes(absent.scope));
    let mut gaps: Vec<_> = GapKind::Skipped.of(&project.skipped).collect();
    gaps.extend(absent.map(|absent| Gap::new(GapKind::NotCheckedOut, &absent.path.shown, absent.what)));
    gaps.extend(GapKind::PartlyRead.of(&project.damaged_indexes));
    gaps.extend(foreign::other_languages(workspace, names));
    gaps.extend(embedded::embedded_code(workspace, names));
    gaps
}
