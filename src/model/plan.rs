//! The work on one package, in the order in which it must be done.

use serde::{Deserialize, Serialize};

use super::terms::{Era, Transport};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Phase {
    Upgrade,
    /// The breaking findings that a 2026-07-28 peer meets once it can connect.
    Live,
    EntryPoint,
    /// Also the code that only old peers get, since a run shows whether new ones do without it.
    Verify,
    /// The findings that break nothing.
    Later,
}

/// How a package gets to an SDK that speaks 2026-07-28, the easiest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Route {
    /// `fix --upgrade`.
    Port,
    /// The SDK's own codemod, and then `fix --upgrade`.
    Codemod,
    /// `fix --upgrade`, once a person has removed its obstacles. Only a dry run of the port can tell.
    Refused,
    ByHand,
    /// A library has no release that speaks 2026-07-28.
    Blocked,
}

impl Route {
    pub fn id(self) -> &'static str {
        match self {
            Self::Port => "port",
            Self::Codemod => "codemod",
            Self::Refused => "refused",
            Self::ByHand => "by-hand",
            Self::Blocked => "blocked",
        }
    }
}

#[derive(Debug, Default)]
pub struct Plan {
    /// What to do in each phase that is open, in order.
    pub tasks: Vec<Task>,
    /// `None` if no SDK needs an upgrade.
    pub route: Option<Route>,
    /// The libraries that make the route [`Route::Blocked`].
    pub blockers: Vec<String>,
    /// Whether it is broken today, even for old peers.
    pub is_urgent: bool,
    /// Whether it connects a client in a way that speaks only the old protocol on any SDK.
    pub starts_old_client: bool,
}

#[derive(Debug)]
pub struct Task {
    pub phase: Phase,
    pub text: String,
}

/// The one thing to do first in a package, in a sentence or two.
#[derive(Debug, Serialize)]
#[serde(transparent)]
pub struct FirstStep {
    pub text: String,
    #[serde(skip)]
    pub kind: FirstStepKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FirstStepKind {
    /// Something to change or to look at before `verify`.
    Work,
    SettleEra,
    /// Replacing what is deprecated, which can wait.
    Deprecated,
    Nothing,
}

impl FirstStepKind {
    pub fn with_text(self, text: impl Into<String>) -> FirstStep {
        FirstStep { text: text.into(), kind: self }
    }

    pub fn can_wait(self) -> bool {
        matches!(self, Self::Deprecated | Self::Nothing)
    }
}

/// What a run of `verify` showed of a package's server.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct VerifiedRun {
    pub transport: Transport,
    pub era: Era,
    pub passed: bool,
}

/// How much of a package's migration the tool can do.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Effort {
    pub upgrade: Option<Route>,
    /// The breaking findings that `fix`, `fix --upgrade` or the codemod ends.
    pub by_tool: usize,
    /// The other breaking findings, and the places that stop `fix --upgrade`.
    pub by_person: usize,
    /// Why `fix --upgrade` refuses: a sentence for each reason.
    pub obstacles: Vec<String>,
    pub blockers: Vec<String>,
}
