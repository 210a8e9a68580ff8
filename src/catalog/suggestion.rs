//! `rules/suggestions/`: what to write instead, for each language, SDK, role and transport.

use std::sync::OnceLock;

use serde::Deserialize;

use crate::model::{Role, StateKind, Suggestion, Transport};
use crate::project::Language;

/// The `sdk` of the examples for code that uses none.
const HAND_WRITTEN: &str = "hand-written";

/// Whose code an example can be applied to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Suits {
    /// Only that of its own `sdk`.
    #[default]
    Own,
    /// Also that of the SDK's wrappers, which pass on the API that it uses.
    Wrappers,
    /// That of any SDK: it is about code that stands beside one, such as a CORS list.
    All,
}

/// A suggestion as its file has it. A line of an example that starts with `~` is scaffolding, and is not shown.
///
/// One with no `language` and no `sdk` is the general advice, for whomever no other suits. It has no example.
#[derive(Debug, Deserialize)]
pub struct Written {
    pub language: Option<Language>,
    pub sdk: Option<String>,
    #[serde(default)]
    suits: Suits,
    pub role: Option<Role>,
    pub state: Option<StateKind>,
    /// It is only for code that is known to run on this transport and no other.
    pub transport: Option<Transport>,
    /// The name of the file, if the examples are not source code.
    pub file: Option<String>,
    pub summary: String,
    /// Sentences that follow the summary, unless the code is known to run only on the other transport.
    on_stdio: Option<String>,
    on_http: Option<String>,
    #[serde(default)]
    pub before: String,
    #[serde(default)]
    pub after: String,
    /// `before` and `after` as they are shown. Every finding asks for them.
    #[serde(skip)]
    examples: OnceLock<[String; 2]>,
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
    /// `Stdio` or `Http`, if the code runs on one alone.
    pub transport: Option<Transport>,
}

/// How a suggestion that suits an audience is related to its SDK, the closest first.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Own,
    /// It is for the SDK that lies so many wrappers down.
    Wrapped(usize),
    Beside,
    General,
}

impl Written {
    /// `None` if it would mislead the audience.
    fn fit(&self, audience: &Audience) -> Option<Fit> {
        // What an SDK's own session store holds is application data.
        let state = audience.state.unwrap_or(StateKind::Application);
        let differs = self.language.is_some_and(|mine| mine != audience.language)
            || self.role.zip(audience.role).is_some_and(|(mine, theirs)| mine != theirs)
            || self.state.is_some_and(|mine| mine != state)
            || self.transport.is_some_and(|mine| Some(mine) != audience.transport);
        if differs {
            return None;
        }
        let Some(sdk) = self.sdk.as_deref() else { return Some(Fit::General) };
        let lineage = if audience.sdks.is_empty() { &[HAND_WRITTEN][..] } else { &audience.sdks };
        match (lineage.iter().position(|&theirs| theirs == sdk), self.suits) {
            (Some(0), _) => Some(Fit::Own),
            (Some(depth), Suits::Wrappers) => Some(Fit::Wrapped(depth)),
            (_, Suits::All) => Some(Fit::Beside),
            _ => None,
        }
    }

    /// Least for the suggestion that suits the audience best. A test sees to it that one always does.
    pub(super) fn distance(&self, audience: &Audience) -> impl Ord + use<> {
        let fit = self.fit(audience);
        (fit.is_none(), fit, self.transport.is_none())
    }

    /// Whether it was written for the audience's own SDK.
    pub(super) fn is_meant_for(&self, audience: &Audience) -> bool {
        self.fit(audience) == Some(Fit::Own)
    }

    fn summary_on(&self, transport: Option<Transport>) -> String {
        let on_stdio = self.on_stdio.as_deref().filter(|_| transport != Some(Transport::Http));
        let on_http = self.on_http.as_deref().filter(|_| transport != Some(Transport::Stdio));
        Vec::from_iter([Some(&*self.summary), on_stdio, on_http].into_iter().flatten()).join(" ")
    }

    pub(super) fn shown(&self, transport: Option<Transport>) -> Suggestion {
        let (language, fence) = self
            .language
            .map(|language| match language {
                Language::TypeScript => ("TypeScript", "ts"),
                Language::Python => ("Python", "python"),
                Language::Rust => ("Rust", "rust"),
            })
            .unzip();
        let state = self.state.map(|state| match state {
            StateKind::Transport => "transport bookkeeping",
            StateKind::Application => "application data",
            StateKind::Factory => "state made by the factory",
        });
        let parts = [
            language,
            Some(self.sdk.as_deref().unwrap_or("Any other SDK")),
            self.role.map(Role::id),
            state,
            self.transport.map(Transport::id),
        ];
        let extension = self.file.as_deref().map(|file| file.rsplit('.').next().unwrap_or(file));
        let [before, after] =
            self.examples.get_or_init(|| [&self.before, &self.after].map(|it| without_scaffolding(it)));
        Suggestion {
            audience: parts.into_iter().flatten().collect::<Vec<_>>().join(", "),
            language: self.language,
            fence: extension.or(fence).unwrap_or_default().to_owned(),
            summary: self.summary_on(transport),
            whole_summary: Some(self.summary_on(None)),
            before: before.clone(),
            after: after.clone(),
        }
    }
}

fn without_scaffolding(example: &str) -> String {
    let shown: Vec<_> = example.lines().filter(|line| !line.starts_with('~')).collect();
    textwrap::dedent(&shown.join("\n")).trim_matches('\n').to_owned()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;
    use std::fs;

    use super::*;
    use crate::catalog::{Catalog, Outcome, Row};

    fn written(rule: &str) -> Vec<Written> {
        let path = format!("{}/rules/suggestions/{rule}.toml", env!("CARGO_MANIFEST_DIR"));
        toml::from_str::<SuggestionFile>(&fs::read_to_string(path).unwrap()).unwrap().suggestion
    }

    /// A case with each row that yields what it asks for. A fact that no row yields is derived, for any SDK.
    fn outcomes(case: &'static Row) -> Vec<Outcome> {
        let rows = Catalog::builtin().rows.iter().filter(|row| row.yields.iter().any(|fact| case.fact.contains(fact)));
        let mut found: Vec<_> = rows.map(|model| Outcome { row: Some(case), model: Some(model) }).collect();
        if case.fact.iter().any(|fact| fact.kind.is_message() || !fact.kind.is_modelled() && !fact.kind.is_about_rule())
        {
            found.push(Outcome::of(case));
        }
        found
    }

    /// Everyone who could read a finding of the case, and of the model's row that led to it.
    fn audiences(outcome: Outcome) -> Vec<Audience<'static>> {
        let sdks = &Catalog::builtin().sdks;
        let with_sdk = sdks.iter().map(|sdk| {
            let base = |id: &&str| sdks.iter().find(|sdk| sdk.id == *id)?.extends.as_deref();
            (sdk.language, std::iter::successors(Some(&*sdk.id), base).collect())
        });
        let hand_written = [Language::TypeScript, Language::Python, Language::Rust].map(|it| (it, Vec::new()));
        let (case, model) = (outcome.row.unwrap(), outcome.model);
        let own_sdk = model.and_then(|row| row.sdk).map(|sdk| &*sdks[sdk].id);
        let roles =
            case.role.or(model.and_then(|row| row.role)).map_or(vec![Role::Server, Role::Client], |role| vec![role]);
        let mut found = Vec::new();
        for (language, sdks) in with_sdk.chain(hand_written) {
            if own_sdk.is_none_or(|sdk| sdks.contains(&sdk)) {
                let audience = |&role| Audience {
                    language,
                    sdks: sdks.clone(),
                    role: Some(role),
                    state: outcome.state(),
                    transport: None,
                };
                found.extend(roles.iter().map(audience));
            }
        }
        found
    }

    #[test]
    fn every_reader_of_a_finding_has_a_suggestion_that_suits() {
        let catalog = Catalog::builtin();
        let mut faults = BTreeSet::new();
        for rule in &catalog.rules {
            let written = written(&rule.id);
            let cases = catalog.rows.iter().filter(|row| row.rule() == Some(&rule.id));
            for audience in cases.flat_map(outcomes).flat_map(audiences) {
                if written.iter().all(|suggestion| suggestion.fit(&audience).is_none()) {
                    faults.insert(format!("{}: {:?}, {:?}", rule.id, audience.role, audience.state));
                }
            }
        }
        assert!(faults.is_empty(), "add general advice to rules/suggestions/ for {faults:#?}");
    }

    #[test]
    fn a_suggestion_names_a_known_sdk_or_shows_no_code() {
        let catalog = Catalog::builtin();
        for rule in &catalog.rules {
            for Written { language, sdk, before, after, .. } in written(&rule.id) {
                let is_sound = match sdk.as_deref() {
                    None => language.is_none() && before.is_empty(),
                    Some(HAND_WRITTEN) => language.is_some(),
                    Some(id) => catalog.sdks.iter().any(|sdk| sdk.id == id && Some(sdk.language) == language),
                };
                assert!(is_sound && before.is_empty() == after.is_empty(), "{}: {language:?}, {sdk:?}", rule.id);
            }
        }
    }

    #[test]
    fn the_closest_suggestion_that_suits_is_chosen() {
        let chosen = |rule: &str, language, sdks: &[&str], role, state| {
            let audience = Audience { language, sdks: sdks.to_vec(), role: Some(role), state, transport: None };
            Catalog::builtin().rule(rule).unwrap().suggestion(&audience).unwrap().audience
        };
        let server = |rule, language, sdks| chosen(rule, language, sdks, Role::Server, None);
        let (ts, rust, wrapper) = (Language::TypeScript, Language::Rust, &["mcp-handler", "typescript-sdk"][..]);
        assert_eq!(server("logging-messages", ts, &["fastmcp-js"]), "TypeScript, fastmcp-js, server");
        assert_eq!(server("logging-messages", rust, &[]), "Rust, hand-written, server");
        assert_eq!(server("logging-messages", rust, &["tower-mcp"]), "Any other SDK, server");
        assert_eq!(server("logging-messages", ts, wrapper), "TypeScript, typescript-sdk, server");
        assert_eq!(server("sse-transport", ts, wrapper), "Any other SDK, server");
        assert_eq!(server("dynamic-client-registration", rust, &["rmcp"]), "Rust, hand-written, server");
        assert_eq!(server("session-state", Language::Python, &["fastmcp", "mcp"]), "Python, fastmcp, application data");
        assert_eq!(
            chosen("session-state", ts, &["typescript-sdk"], Role::Server, Some(StateKind::Factory)),
            "TypeScript, typescript-sdk, state made by the factory"
        );
        assert_eq!(chosen("stream-resumption", rust, &["rmcp"], Role::Client, None), "Any other SDK, client");
    }
}
