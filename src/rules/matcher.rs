//! One `[[match]]` of a rule, or one `[[signal]]`. `docs/architecture.md` lists the keys with examples.

use serde::Deserialize;

use super::pattern::Patterns;
use super::position::Position;
use super::{Confidence, Generation, Role, Severity, StateKind};
use crate::project::Language;

/// Matchers are settled in this order, and the audit adds what it has concluded in between.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// The signals that tell an SDK's generation.
    Generation,
    #[default]
    Signal,
    Rule,
}

/// What data alone cannot say.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Check {
    /// A container whose key has one of `origin`.
    KeyedContainer,
    /// A container that keeps, under some key, a value with one of `origin`.
    HoldingContainer,
    /// Changeable state made together with a server that is made for each call of the signal `of`.
    ConnectedState,
    /// Changeable state made by a function that the signal `of` marks.
    FactoryState,
    /// Memory that one handler writes and another reads. The signal `of` marks the handlers.
    ProcessState,
    /// A route for `GET`.
    GetRoute,
    /// A list of headers, at the signal `of`, that lacks one of `needs`.
    HeaderList,
    /// A call into another file that has one of `words` in its name and reaches a use.
    Wrapper,
    /// A function in another file that a use is given, or calls by a name with one of `words`.
    Delegate,
    /// These are about manifests and deployment files, so the audit makes them.
    LegacySdk,
    UnboundedSdk,
    UnboundedLockedSdk,
    DeploymentKeyword,
}

/// What the value of an option, an argument or an assignment must be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Expect {
    /// Anything but null or false.
    Set,
    /// `true`, or else computed, which lowers the confidence.
    True,
    False,
    /// `false`, and never anything else.
    Off,
    /// Not known from the code.
    Computed,
}

/// Where a condition looks, seen from the hit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Within {
    /// The hit's own node.
    Itself,
    Statement,
    Block,
    Function,
    /// The code that the hit selects or defines, and what that calls.
    Reach,
    /// The function around the hit, and what that calls.
    Callees,
    Class,
    File,
    Package,
}

/// `a|b@file`: a hit of signal or rule `a` or `b` in the same file. Without `@`, in the package.
#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Condition {
    pub names: Vec<String>,
    pub within: Within,
}

impl TryFrom<String> for Condition {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let (names, within) = text.split_once('@').unwrap_or((&text, "package"));
        let within = match within {
            "itself" => Within::Itself,
            "statement" => Within::Statement,
            "block" => Within::Block,
            "function" => Within::Function,
            "reach" => Within::Reach,
            "callees" => Within::Callees,
            "class" => Within::Class,
            "file" => Within::File,
            "package" => Within::Package,
            other => return Err(format!("`{other}` is no place to look")),
        };
        Ok(Self { names: names.split('|').map(str::to_owned).collect(), within })
    }
}

/// How often a matcher reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Once {
    Statement,
    File,
    Package,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Matcher {
    /// The signal's name, or the rule's id.
    pub name: String,
    #[serde(skip)]
    pub id: usize,
    #[serde(skip)]
    pub stage: Stage,
    /// The file that it stands in and its place there, as `ping.toml#2`.
    #[serde(skip)]
    pub label: String,
    pub sdk: Vec<String>,
    pub language: Vec<Language>,

    // What it finds. Any one of these is enough.
    pub call: Patterns,
    #[serde(rename = "use")]
    pub uses: Patterns,
    pub extend: Patterns,
    pub define: Patterns,
    pub annotation: Patterns,
    pub import: Patterns,
    pub text: Patterns,
    pub key: Patterns,
    pub word: Patterns,
    pub signal: Vec<String>,
    pub check: Option<Check>,

    // What must hold of the code that it found.
    pub option: Patterns,
    pub position: Option<usize>,
    pub is: Option<Expect>,
    pub equals: Vec<String>,
    pub contains: Vec<String>,
    pub has: Vec<String>,
    pub lacks: Vec<String>,
    pub arguments: Option<usize>,
    pub from: Vec<String>,
    pub unless_from: Vec<String>,
    pub drops: Option<String>,
    pub inert: bool,
    pub answers: bool,
    pub at: Vec<Position>,
    pub under: Vec<String>,
    pub near: Vec<String>,
    pub shared: bool,
    /// In a package that speaks MCP, a file with one of its texts is parsed even if no import leads to it.
    pub keyword: bool,
    pub carried: Option<bool>,

    // What must hold around it.
    pub package: Vec<String>,
    pub generation: Option<Generation>,
    pub below: Option<String>,
    pub with: Vec<Condition>,
    pub without: Vec<Condition>,
    pub once: Option<Once>,

    // The inputs of a check.
    pub of: String,
    pub origin: Vec<String>,
    pub needs: Vec<String>,
    pub words: Vec<String>,
    pub depth: Option<usize>,
    pub holding: Vec<String>,

    // What follows from it.
    pub role: Option<Role>,
    pub gives: Option<String>,
    pub state: Option<StateKind>,
    pub confidence: Option<Confidence>,
    pub severity: Option<Severity>,
    pub silent: bool,
    pub twin: Vec<Condition>,
    pub edit: Option<super::EditSpec>,
    /// The finding is about the code as a whole, so no guard around its place excuses it.
    pub unguardable: bool,
    /// `{name}` stands for the code that was found, and `{detail}` for what a check adds.
    pub message: Option<String>,
    pub consequence: String,
}
