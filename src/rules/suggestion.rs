//! `rules/suggestions/`: what to write instead, for each language, SDK and role.

use serde::{Deserialize, Serialize};

use super::{Role, StateKind};
use crate::project::Language;

/// The `sdk` of the examples for code that uses none.
const HAND_WRITTEN: &str = "hand-written";

/// What to write instead, for one language and SDK.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Suggestion {
    /// Whom it is for, as `Python, fastmcp, server`.
    #[serde(skip)]
    pub audience: String,
    /// The language of the examples, for a Markdown fence: `ts`, `python`, `rust`, `toml`, `json`...
    #[serde(skip)]
    pub fence: String,
    pub summary: String,
    pub before: String,
    pub after: String,
}

/// A suggestion as its file has it. A line of an example that starts with `~` is scaffolding, and is not shown.
#[derive(Debug, Deserialize)]
pub struct Written {
    pub language: Language,
    pub sdk: String,
    pub role: Option<Role>,
    pub state: Option<StateKind>,
    /// The name of the file, if the examples are not source code.
    pub file: Option<String>,
    pub summary: String,
    pub before: String,
    pub after: String,
}

#[derive(Debug, Default, Deserialize)]
pub(super) struct SuggestionFile {
    pub suggestion: Vec<Written>,
}

/// Who reads a finding.
pub struct Audience<'a> {
    pub language: Language,
    /// The code's SDK, then the one that it wraps. Empty for hand-written code.
    pub sdks: Vec<&'a str>,
    pub role: Option<Role>,
    pub state: Option<StateKind>,
}

impl Written {
    /// How badly it suits the audience, the weightiest difference first.
    pub(super) fn distance(&self, audience: &Audience) -> impl Ord + use<> {
        let sdk = audience.sdks.iter().copied().chain([HAND_WRITTEN]).position(|sdk| sdk == self.sdk);
        let differs_in_role = self.role.zip(audience.role).is_some_and(|(mine, theirs)| mine != theirs);
        let differs_in_state = self.state.is_some() && self.state != audience.state;
        (self.language != audience.language, sdk.is_none(), differs_in_role, differs_in_state, sdk)
    }

    pub(super) fn shown(&self) -> Suggestion {
        let (language, fence) = match self.language {
            Language::TypeScript => ("TypeScript", "ts"),
            Language::Python => ("Python", "python"),
            Language::Rust => ("Rust", "rust"),
        };
        let state = self.state.map(|state| match state {
            StateKind::Transport => "transport bookkeeping",
            StateKind::Application => "application data",
            StateKind::Factory => "state made by the factory",
        });
        let parts = [Some(language), Some(&*self.sdk), self.role.map(Role::id), state];
        let extension = self.file.as_deref().map(|file| file.rsplit('.').next().unwrap_or(file));
        Suggestion {
            audience: parts.into_iter().flatten().collect::<Vec<_>>().join(", "),
            fence: extension.unwrap_or(fence).to_owned(),
            summary: self.summary.clone(),
            before: without_scaffolding(&self.before),
            after: without_scaffolding(&self.after),
        }
    }
}

fn without_scaffolding(example: &str) -> String {
    let shown: Vec<_> = example.lines().filter(|line| !line.starts_with('~')).collect();
    textwrap::dedent(&shown.join("\n")).trim_matches('\n').to_owned()
}
