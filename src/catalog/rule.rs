//! One `rules/ID.toml`.

use std::sync::OnceLock;

use serde::Deserialize;

use super::fact::Facts;
use super::row::Row;
use super::suggestion::{Audience, SuggestionFile, Written};
use crate::model::{Severity, Suggestion};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    pub id: String,
    /// The checklist item, as `2.1`.
    pub item: String,
    /// Its place among the rules of that item.
    #[serde(default)]
    pub(super) rank: u8,
    /// One plain line.
    pub title: String,
    /// A paragraph or two of Markdown: what is reported and why.
    pub explanation: String,
    /// The page of the specification.
    pub link: String,
    /// The usual severity. A finding's own depends on the SDK, the transport and guards.
    pub severity: Severity,
    /// What a finding says unless its case or its model has a message of its own.
    pub message: String,
    #[serde(rename = "case")]
    pub(super) cases: Vec<Row>,
    /// Where code names the feature and no case explains it. The item is then `manual`.
    #[serde(rename = "lead", default)]
    pub(super) leads: Vec<Row>,
    /// The modern code that does the feature's job. If it is listed and absent, what an era guard hides is not replaced.
    #[serde(default)]
    pub replaced_by: Facts,
    /// The text of its file in `rules/suggestions/`. Most runs need few of these, so each is parsed on first use.
    #[serde(skip)]
    pub(super) suggestion_file: &'static str,
    #[serde(skip)]
    suggestions: OnceLock<Vec<Written>>,
}

impl Rule {
    fn written(&self) -> &[Written] {
        self.suggestions.get_or_init(|| {
            // Only a contributor can see this: the files are compiled in, and the tests load each.
            let file: SuggestionFile = self
                .suggestion_file
                .parse()
                .and_then(toml::Table::try_into)
                .unwrap_or_else(|error| panic!("rules/suggestions/{}.toml: {error}", self.id));
            file.suggestion
        })
    }

    pub fn suggestions(&self) -> Vec<Suggestion> {
        self.written().iter().map(|written| written.shown(None)).collect()
    }

    /// The suggestion that suits the audience best.
    pub fn suggestion(&self, audience: &Audience) -> Option<Suggestion> {
        let best = self.written().iter().min_by_key(|written| written.distance(audience))?;
        Some(best.shown(audience.transport))
    }

    pub fn has_suggestion_meant_for(&self, audience: &Audience) -> bool {
        self.written().iter().any(|written| written.is_meant_for(audience))
    }
}
