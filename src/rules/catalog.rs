//! The contents of `rules/`, as compiled into the binary.

use std::sync::{LazyLock, OnceLock};

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::checklist::{Checklist, VerdictWording};
use super::suggestion::{SuggestionFile, Written};
use super::vocabulary::{Spellings, Vocabulary};
use super::{Audience, ItemSpec, Matcher, PackageId, Sdk, SdkPackage, Severity, Stage, Suggestion};
use crate::analysis::Idioms;
use crate::load::Keywords;
use crate::project::Language;

static FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/rule_files.rs"));

/// The signals that are settled first, since the others may ask for an SDK's generation.
const GENERATION_SIGNALS: [&str; 2] = ["legacy-symbol", "modern-symbol"];

#[derive(Debug)]
pub struct Catalog {
    /// In checklist order.
    pub rules: Vec<Rule>,
    /// The titles of the six steps.
    pub steps: Vec<String>,
    pub items: Vec<ItemSpec>,
    pub verdict: VerdictWording,
    pub sdks: Vec<Sdk>,
    pub packages: Vec<SdkPackage>,
    /// Signals, then rules. A matcher's conditions see only the hits of those before it.
    pub matchers: Vec<Matcher>,
    pub idioms: Idioms,
    pub spellings: Spellings,
    pub(super) vocabulary: Vocabulary,
    keywords: [OnceLock<Keywords>; 3],
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    pub id: String,
    /// The checklist item, as `2.1`.
    pub item: String,
    /// Its place among the rules of that item.
    #[serde(default)]
    rank: u8,
    /// One plain line.
    pub title: String,
    /// A paragraph or two of Markdown: what is reported and why.
    pub explanation: String,
    /// The page of the specification.
    pub link: String,
    /// The usual severity. A finding's own depends on the SDK, the transport and guards.
    pub severity: Severity,
    /// What a finding says unless its matcher has a message of its own.
    pub message: String,
    #[serde(rename = "match")]
    matchers: Vec<Matcher>,
    /// Most runs need few of these, so each file is read on first use.
    #[serde(skip)]
    suggestions: OnceLock<(Vec<Written>, Vec<Suggestion>)>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct IdiomFile {
    values: Idioms,
    spellings: Spellings,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SignalFile {
    signal: Vec<Matcher>,
}

/// The files directly in a folder of `rules/` whose names `wanted` accepts.
fn parse<T: DeserializeOwned>(folder: &str, wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = (&'static str, T)> {
    let is_wanted = move |path: &str| path.strip_prefix(folder).is_some_and(|name| !name.contains('/') && wanted(name));
    FILES.iter().filter(move |(path, _)| is_wanted(path)).map(|&(path, text)| {
        // Only a contributor can see this: the files are compiled in, and every test loads them.
        (path, toml::from_str(text).unwrap_or_else(|error| panic!("rules/{path}: {error}")))
    })
}

fn parse_one<T: DeserializeOwned>(folder: &str, name: &str) -> T {
    parse(folder, |found| found == name).next().unwrap_or_else(|| panic!("rules/{folder}{name} is missing")).1
}

fn labelled(path: &str, matchers: Vec<Matcher>) -> impl Iterator<Item = Matcher> {
    (1..).zip(matchers).map(move |(number, matcher)| Matcher { label: format!("{path}#{number}"), ..matcher })
}

impl Catalog {
    pub fn builtin() -> &'static Self {
        static CATALOG: LazyLock<Catalog> = LazyLock::new(Catalog::load);
        &CATALOG
    }

    fn load() -> Self {
        let IdiomFile { values: idioms, spellings } = parse_one("shared/", "idioms.toml");
        let Checklist { steps, items, verdict } = parse_one("shared/", "checklist.toml");
        let (mut sdks, mut packages, mut matchers) = (Vec::new(), Vec::new(), Vec::new());
        for (path, mut sdk) in parse::<Sdk>("sdks/", |_| true) {
            packages.extend(sdk.packages.drain(..).map(|package| SdkPackage { sdk: sdks.len(), ..package }));
            let signals = labelled(path, std::mem::take(&mut sdk.signals));
            matchers.extend(signals.map(|signal| Matcher { sdk: vec![sdk.id.clone()], ..signal }));
            sdks.push(sdk);
        }
        let shared = |name| labelled(name, parse_one::<SignalFile>("shared/", name).signal);
        matchers = shared("words.toml").chain(matchers).chain(shared("wire.toml")).collect();
        for signal in matchers.iter_mut().filter(|signal| GENERATION_SIGNALS.contains(&&*signal.name)) {
            signal.stage = Stage::Generation;
        }
        let mut rules: Vec<_> = parse::<Rule>("", |_| true).collect();
        rules.sort_by(|(_, a), (_, b)| (&a.item, a.rank).cmp(&(&b.item, b.rank)));
        for (path, rule) in &mut rules {
            let own = labelled(path, std::mem::take(&mut rule.matchers));
            matchers.extend(own.map(|matcher| Matcher { name: rule.id.clone(), stage: Stage::Rule, ..matcher }));
        }
        matchers.sort_by_key(|matcher| matcher.stage);
        matchers.iter_mut().enumerate().for_each(|(id, matcher)| matcher.id = id);
        let vocabulary = Vocabulary::new(&sdks, &matchers);
        let rules = rules.into_iter().map(|(_, rule)| rule).collect();
        Self {
            rules,
            steps,
            items,
            verdict,
            sdks,
            packages,
            matchers,
            idioms,
            spellings,
            vocabulary,
            keywords: Default::default(),
        }
    }

    pub fn rule(&self, id: &str) -> Option<&Rule> {
        self.rules.iter().find(|rule| rule.id == id)
    }

    pub fn package(&self, id: PackageId) -> &SdkPackage {
        &self.packages[id.0]
    }

    /// Whether a dependency of that name is a package of an SDK.
    pub fn is_sdk(&self, language: Language, name: &str) -> bool {
        self.package_ids().any(|id| self.language(id) == language && self.package(id).is_named(name))
    }

    pub fn language(&self, id: PackageId) -> Language {
        self.sdks[self.package(id).sdk].language
    }

    pub fn keywords(&self, language: Language) -> &Keywords {
        self.keywords[language as usize].get_or_init(|| super::keywords::of(self, language))
    }

    pub fn package_ids(&self) -> impl Iterator<Item = PackageId> + use<> {
        (0..self.packages.len()).map(PackageId)
    }

    /// A package's SDK, then the one that it wraps, and so on.
    pub fn lineage(&self, package: PackageId) -> impl Iterator<Item = &Sdk> {
        let base = |sdk: &&Sdk| self.sdks.iter().find(|base| Some(&base.id) == sdk.extends.as_ref());
        std::iter::successors(Some(&self.sdks[self.package(package).sdk]), base)
    }
}

impl Rule {
    fn loaded(&self) -> &(Vec<Written>, Vec<Suggestion>) {
        self.suggestions.get_or_init(|| {
            let name = format!("{}.toml", self.id);
            let file = parse::<SuggestionFile>("suggestions/", |found| found == name).next().unwrap_or_default().1;
            let shown = file.suggestion.iter().map(Written::shown).collect();
            (file.suggestion, shown)
        })
    }

    pub fn suggestions(&self) -> &[Suggestion] {
        &self.loaded().1
    }

    /// The suggestion that suits the audience best.
    pub fn suggestion(&self, audience: &Audience) -> Option<&Suggestion> {
        let (written, shown) = self.loaded();
        written.iter().zip(shown).min_by_key(|(written, _)| written.distance(audience)).map(|(_, shown)| shown)
    }
}
