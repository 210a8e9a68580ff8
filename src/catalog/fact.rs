//! What models yield and rules ask for: a kind and a subject, as in `{ sends = "ping" }`.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::pattern::Patterns;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FactKind {
    /// The code is part of a `server` or a `client`.
    Plays,
    /// It serves a transport: `stdio`, `http` or `sse`.
    Serves,
    /// It opens a transport as a client.
    Opens,
    /// It starts a server or a client that speaks an era: `legacy`, `dual` or `modern`.
    EntryPoint,
    /// It sends a method.
    Sends,
    /// It answers or receives a method.
    Handles,
    /// It puts a request for a method inside an input-required result.
    Embeds,
    /// It declares a capability.
    Declares,
    /// It uses a feature that is no message, such as `sessions`.
    Uses,
    /// Its value is a source of taint, such as `session-id`.
    Carries,
    /// It is something that other rows look for. A mark is no finding by itself.
    Marks,

    /// A route or a branch for an HTTP verb.
    Routes,
    /// A container whose key is made from a value of that type.
    KeyedBy,
    /// A read of one of the project's own fields that holds such a value.
    Reads,
    /// A container that keeps values of that type.
    Holds,
    /// State with a lifetime: `per-process`, `per-factory` or `per-connection`.
    Keeps,
    /// A finding of that rule.
    Finds,
    /// A call of a function that has a finding of that rule, from a file that has none.
    Calls,
    /// The same through any number of calls.
    Reaches,
    /// A function that a finding of that rule is given as its handler, in a file that has none.
    RegisteredBy,
    /// A function that such a finding or its handler calls.
    CalledBy,
    /// What the audit concluded of the package, such as `dual-server`.
    Package,
    /// How the manifest requires an SDK: `legacy`, `unbounded` or `unbounded-but-locked`.
    Manifest,
    /// A setting in a deployment file.
    Deploys,
}

impl FactKind {
    /// Whether a model's table yields it. The engine derives the others.
    pub fn is_modelled(self) -> bool {
        self <= Self::Marks
    }

    /// Whether its subject is a method.
    pub fn is_message(self) -> bool {
        matches!(self, Self::Sends | Self::Handles | Self::Embeds)
    }

    /// Whether its subject is the id of a rule.
    pub fn is_about_rule(self) -> bool {
        (Self::Finds..=Self::CalledBy).contains(&self)
    }

    /// Its subjects, if the engine fixes them.
    pub fn subjects(self) -> Option<&'static [&'static str]> {
        Some(match self {
            Self::Plays => &["server", "client"],
            Self::Serves | Self::Opens => &["stdio", "http", "sse"],
            Self::EntryPoint => &["legacy", "dual", "modern"],
            Self::Routes => &["GET"],
            Self::Keeps => &["per-process", "per-factory", "per-connection"],
            Self::Manifest => &["legacy", "unbounded", "unbounded-but-locked"],
            Self::Deploys => &["affinity"],
            Self::Package => &[
                "legacy-server",
                "dual-server",
                "modern-server",
                "sdk-server",
                "hand-written-server",
                "legacy-client",
                "dual-client",
                "modern-client",
                "sdk-client",
                "hand-written-client",
                "modern-sdk",
            ],
            _ => return None,
        })
    }

    pub const fn of(self, subject: &'static str) -> Fact {
        Fact { kind: self, subject }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fact {
    pub kind: FactKind,
    pub subject: &'static str,
}

/// The facts that the engine itself reads.
impl Fact {
    /// A call of an SDK that sends or dispatches the method that it is given.
    pub const CARRIER: Self = FactKind::Marks.of("carrier");
    /// A string or a type that only MCP has, such as `"tools/list"`.
    pub const MCP_MARKER: Self = FactKind::Marks.of("mcp-marker");
    /// One that only another JSON-RPC protocol has, such as `"textDocument/hover"`.
    pub const OTHER_PROTOCOL_MARKER: Self = FactKind::Marks.of("other-protocol-marker");
    /// The code that answers a tool call, a prompt or a resource.
    pub const HANDLER: Self = FactKind::Marks.of("handler");
    /// A function that an SDK calls to make a server for each session or request.
    pub const FACTORY: Self = FactKind::Marks.of("factory");
    /// A call that connects a server to the transport of one session.
    pub const SESSION_CONNECTED: Self = FactKind::Marks.of("session-connected");
    /// The verb `GET` as a value.
    pub const GET_METHOD: Self = FactKind::Marks.of("get-method");
    /// A name that only the legacy or only the modern versions of an SDK have.
    pub const LEGACY_SYMBOL: Self = FactKind::Marks.of("legacy-symbol");
    pub const MODERN_SYMBOL: Self = FactKind::Marks.of("modern-symbol");
    /// The signs of a peer's era. [`crate::analysis::Signs`] has an example of each.
    pub const LEGACY_TEST: Self = FactKind::Marks.of("legacy-test");
    pub const MODERN_TEST: Self = FactKind::Marks.of("modern-test");
    pub const LEGACY_VALUE: Self = FactKind::Marks.of("legacy-value");
    pub const MODERN_VALUE: Self = FactKind::Marks.of("modern-value");
    pub const MODERN_CALL: Self = FactKind::Marks.of("modern-call");
    pub const MODERN_ERROR: Self = FactKind::Marks.of("modern-error");
    pub const LEGACY_HANDLER: Self = FactKind::Marks.of("legacy-handler");
    pub const MODERN_VERSION: Self = FactKind::Marks.of("modern-version");

    /// A load balancer keeps each client on one replica.
    pub const AFFINITY: Self = FactKind::Deploys.of("affinity");

    pub(super) const READ_BY_ENGINE: [Self; 17] = [
        Self::CARRIER,
        Self::MCP_MARKER,
        Self::OTHER_PROTOCOL_MARKER,
        Self::HANDLER,
        Self::FACTORY,
        Self::SESSION_CONNECTED,
        Self::GET_METHOD,
        Self::LEGACY_SYMBOL,
        Self::MODERN_SYMBOL,
        Self::LEGACY_TEST,
        Self::MODERN_TEST,
        Self::LEGACY_VALUE,
        Self::MODERN_VALUE,
        Self::MODERN_CALL,
        Self::MODERN_ERROR,
        Self::LEGACY_HANDLER,
        Self::MODERN_VERSION,
    ];

    /// The catalog lives as long as the process, and so do its names.
    pub(super) fn new(kind: FactKind, subject: &str) -> Self {
        kind.of(subject.to_owned().leak())
    }

    /// The facts from which the engine derives this one.
    pub fn inputs(self) -> Vec<Self> {
        match self.kind {
            FactKind::Sends | FactKind::Handles => vec![Self::CARRIER, Self::MCP_MARKER, Self::OTHER_PROTOCOL_MARKER],
            FactKind::Routes => vec![Self::GET_METHOD],
            FactKind::KeyedBy | FactKind::Reads => vec![FactKind::Carries.of(self.subject)],
            FactKind::Keeps => vec![Self::HANDLER, Self::FACTORY, Self::SESSION_CONNECTED],
            kind if kind.is_about_rule() => vec![FactKind::Finds.of(self.subject)],
            _ => Vec::new(),
        }
    }
}

impl fmt::Display for FactKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for Fact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind, self.subject)
    }
}

/// Any one of some facts, as `{ serves = ["http", "sse"], opens = "http" }`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(from = "BTreeMap<FactKind, Patterns>")]
pub struct Facts(Vec<Fact>);

impl From<BTreeMap<FactKind, Patterns>> for Facts {
    fn from(written: BTreeMap<FactKind, Patterns>) -> Self {
        Self(written.iter().flat_map(|(&kind, subjects)| subjects.iter().map(move |it| Fact::new(kind, it))).collect())
    }
}

impl std::ops::Deref for Facts {
    type Target = [Fact];

    fn deref(&self) -> &[Fact] {
        &self.0
    }
}

impl fmt::Display for Facts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.iter().map(|fact| format!("`{fact}`")).collect::<Vec<_>>().join(" or "))
    }
}
