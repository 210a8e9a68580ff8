//! One file of `rules/sdks/`: an SDK's packages and types. Its tables of facts are read as [`super::Row`]s.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::pattern::Patterns;
use crate::model::Role;
use crate::project::Language;

/// A position in [`super::Catalog::packages`], or what [`super::Catalog::old_copy`] makes of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PackageId(pub usize);

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sdk {
    pub id: String,
    pub language: Language,
    /// The SDK that this one wraps. Its types and rows hold here too.
    pub extends: Option<String>,
    /// What the verdict adds for a package on a legacy version.
    pub legacy_note: Option<String>,
    #[serde(rename = "package")]
    pub(super) packages: Vec<SdkPackage>,
    /// Each type, with what gives a value of it: `Name()` is a call, an annotation or a base class, and `a.b` a member.
    #[serde(default)]
    pub(super) types: BTreeMap<String, Patterns>,
    /// Each string of the protocol, with the constants that the SDK has for it.
    #[serde(default)]
    pub(super) constants: BTreeMap<String, Patterns>,
    /// Each type, with the methods so much its own that they give away a receiver of unknown kind.
    #[serde(default)]
    pub guess: BTreeMap<String, Vec<String>>,
    /// The type of `()`, if the SDK gives the unit value methods.
    pub unit: Option<String>,
    #[serde(default, rename = "callback")]
    pub callbacks: Vec<CallbackSpec>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SdkPackage {
    /// In the registry.
    pub name: String,
    /// Other distributions of the same code.
    #[serde(default)]
    pub also_named: Vec<String>,
    /// The modules by which code imports it, if not by that name.
    #[serde(default)]
    pub(super) imports: Vec<String>,
    /// Whether projects often have a module of their own by that name, so that only a manifest shows which is meant.
    #[serde(default)]
    pub ambiguous_import: bool,
    /// Absent if no release speaks 2026-07-28.
    pub modern_from: Option<String>,
    /// Cargo features of which one must be on as well.
    #[serde(default)]
    pub modern_features: Vec<String>,
    /// A sentence that names the version to move to, as `{range}`. Absent if the package holds no protocol code.
    pub upgrade: Option<String>,
    /// The ranges that `{range}` may be, the best first.
    #[serde(default)]
    pub targets: Vec<Target>,
    /// The package to move to, whose `targets` count.
    pub replaced_by: Option<String>,
    /// Why its version does not tell which protocol it speaks.
    pub era_unknown: Option<String>,
    /// A package whose installed version decides the era, from `modern_from` on.
    pub decided_by: Option<String>,
    /// A package that each release of this one holds to its own generation.
    pub holds: Option<String>,
    /// The releases that fail on the modern version of the base, and yet admit it.
    #[serde(default)]
    pub no_cap: Vec<Releases>,
    /// What it requires of its base, in the order of its releases, where `modern_from` does not tell.
    #[serde(default)]
    pub requires: Vec<BaseRequirement>,
    /// The extra or Cargo feature without which it does not install its base.
    pub extra: Option<Extra>,
    /// Whether MCP is a small part of it, so that to depend on it shows nothing.
    #[serde(default)]
    pub framework: bool,
    /// Where its import is no sign of MCP: the texts without which a file has no hit of the mark `framework-use`.
    #[serde(default)]
    pub signs: Vec<String>,
    /// The one role that it can play.
    pub only_for: Option<Role>,
    /// The position of its SDK in the catalog.
    #[serde(skip)]
    pub sdk: usize,
}

/// A range of releases. Either end may be open.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Releases {
    pub from: Option<String>,
    pub below: Option<String>,
}

/// From one release of a wrapper on, the releases of its base that it admits. `strands-agents` has
/// `{ from = "1.63.0", base = { below = "2.4" } }`.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BaseRequirement {
    pub from: String,
    pub base: Releases,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Extra {
    pub name: String,
    /// The first release that needs it. Earlier ones always install the base.
    pub from: Option<String>,
    /// The distributions that turn it on themselves.
    #[serde(default)]
    pub on_in: Vec<String>,
}

/// A range of modern releases that can be advised.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Target {
    pub from: String,
    /// Only Python needs it. npm and Cargo stay within the compatible releases.
    pub below: Option<String>,
    /// The oldest Python, Node or Rust on which `from` runs.
    pub runtime: Option<String>,
    /// The oldest version of the base that `from` admits, if not every modern one.
    pub base: Option<String>,
}

impl SdkPackage {
    /// False of an agent framework. To depend on it shows nothing.
    pub fn is_only_for_mcp(&self) -> bool {
        !self.framework
    }

    /// The name of the SDK that it is built on, and that one install shares with it.
    pub fn base(&self) -> Option<&String> {
        self.holds.as_ref().or(self.decided_by.as_ref())
    }

    pub fn is_named(&self, name: &str) -> bool {
        self.name == name || self.also_named.iter().any(|other| other == name)
    }

    pub fn imports(&self) -> &[String] {
        if self.imports.is_empty() { std::slice::from_ref(&self.name) } else { &self.imports }
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CallbackSpec {
    /// The calls that are given the function, or the methods of a base class that it overrides.
    pub of: Patterns,
    #[serde(default)]
    pub options: Patterns,
    pub parameter: usize,
    pub earlier_with_only: Option<Vec<String>>,
    #[serde(rename = "type")]
    pub type_name: String,
}

impl Sdk {
    /// This SDK, then the one that it wraps, and so on.
    pub fn lineage<'s>(&'s self, all: &'s [Self]) -> impl Iterator<Item = &'s Self> {
        let base = |sdk: &&Self| sdk.extends.as_ref().and_then(|id| all.iter().find(|base| base.id == *id));
        std::iter::successors(Some(self), base).take(all.len())
    }
}
