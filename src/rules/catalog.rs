//! The contents of `rules/`, as compiled into the binary.

use std::sync::LazyLock;

use serde::Serialize;

use super::Severity;
use crate::project::Language;

#[derive(Debug, Default)]
pub struct Catalog {
    /// In checklist order.
    pub rules: Vec<Rule>,
    /// The titles of the six steps.
    pub steps: Vec<String>,
}

impl Catalog {
    pub fn builtin() -> &'static Self {
        static CATALOG: LazyLock<Catalog> = LazyLock::new(Catalog::default);
        &CATALOG
    }

    pub fn rule(&self, id: &str) -> Option<&Rule> {
        self.rules.iter().find(|rule| rule.id == id)
    }
}

#[derive(Debug)]
pub struct Rule {
    pub id: String,
    /// The checklist item, as `2.1`.
    pub item: String,
    /// One plain line.
    pub title: String,
    /// A paragraph or two of Markdown: what is reported and why.
    pub explanation: String,
    /// The page of the specification.
    pub link: String,
    /// The usual severity. A finding's own depends on the SDK, the transport and guards.
    pub severity: Severity,
}

impl Rule {
    pub fn suggestions(&self) -> &[Suggestion] {
        &[]
    }
}

/// What to write instead, for one language and SDK.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Suggestion {
    /// Whom it is for, as `Python, fastmcp, server`.
    #[serde(skip)]
    pub audience: String,
    #[serde(skip)]
    pub language: Language,
    /// The language of the examples, for a Markdown fence: `ts`, `python`, `rust`, `toml`, `json`...
    #[serde(skip)]
    pub fence: String,
    pub summary: String,
    pub before: String,
    pub after: String,
}
