//! One dependency, and which versions it admits.

use super::document::Location;
use super::version;
use crate::model::Language;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Registry,
    /// A repository, or an archive at a URL.
    Git,
    /// A folder or file, such as another package of the workspace.
    Path,
}

#[derive(Clone, Debug)]
pub struct Dependency {
    pub language: Language,
    /// Its name in the registry, normalised.
    pub name: String,
    /// Its npm alias, or its name in Rust code. Otherwise `name`.
    pub import_name: String,
    /// The requirement as written, empty for a bare name. `None` if only the lockfile has it.
    pub declared: Option<String>,
    pub locked: Option<String>,
    pub source: Source,
    /// Whether only development and tests need it.
    pub dev: bool,
    /// Whether only the root of the workspace declares it. Every member can import it, but not every member does.
    pub from_workspace_root: bool,
    /// Whether it is an SDK's legacy version, and the manifest has a modern one under another name:
    /// `old = { package = "rmcp", version = "0.10" }` beside `rmcp = "3"`. The loader sets it.
    pub is_old_copy: bool,
    /// Cargo features, or Python extras.
    pub features: Vec<String>,
    /// The manifest's entry, on one line.
    pub location: Option<Location>,
    /// The text of `declared`, which may be in the workspace's manifest. For a bare Python name, where it would go.
    pub requirement: Option<Location>,
    pub has_lockfile: bool,
}

impl Dependency {
    pub(super) fn new(language: Language, name: &str) -> Self {
        Self {
            language,
            name: name.to_owned(),
            import_name: if language == Language::Rust { name.replace('-', "_") } else { name.to_owned() },
            declared: None,
            locked: None,
            source: Source::Registry,
            dev: false,
            from_workspace_root: false,
            is_old_copy: false,
            features: vec![],
            location: None,
            requirement: None,
            has_lockfile: false,
        }
    }

    /// Whether the declared range admits `version`, a prerelease of it, or anything later.
    pub fn admits_at_least(&self, version: &str) -> Option<bool> {
        Some(version::reach(self.language, self.released(&self.declared)?, version)?.at_least)
    }

    /// Whether the declared range admits anything earlier than `version` and its prereleases.
    pub fn admits_below(&self, version: &str) -> Option<bool> {
        Some(version::reach(self.language, self.released(&self.declared)?, version)?.below)
    }

    /// Whether an install has `version` or a later one. `None` if it may have either.
    pub fn is_at_least(&self, version: &str) -> Option<bool> {
        let by_bounds = || match (self.admits_below(version)?, self.admits_at_least(version)?) {
            (true, true) => None,
            (_, is_later) => Some(is_later),
        };
        self.locked_at_least(version).or_else(by_bounds)
    }

    pub fn locked_at_least(&self, version: &str) -> Option<bool> {
        version::at_least(self.language, self.released(&self.locked)?, version)
    }

    /// A checkout's version number says little about its code.
    fn released<'a>(&self, text: &'a Option<String>) -> Option<&'a str> {
        text.as_deref().filter(|_| self.source == Source::Registry)
    }
}
