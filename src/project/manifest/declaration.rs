//! A dependency as one manifest declares it.

use std::path::PathBuf;

use crate::project::dependency::Dependency;

#[derive(Clone, Debug)]
pub struct Declaration {
    pub dependency: Dependency,
    pub role: Role,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Role {
    /// In the package's own manifest.
    Requirement,
    /// In a pip requirements file, which may pin what another manifest leaves open.
    Installed,
    /// In a pip constraints file, which pins a version but installs nothing.
    Constraint,
    /// In the header of a script, which runs in an environment of its own.
    Script,
    /// In the manifest of the workspace's root, which is this folder.
    WorkspaceRoot(PathBuf),
}

impl Role {
    pub(super) fn of(self, dependency: Dependency) -> Declaration {
        Declaration { dependency, role: self }
    }
}
