//! One file of `rules/sdks/`: an SDK's packages, and what its names yield.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::Matcher;
use super::pattern::Patterns;
use crate::project::Language;

/// A position in [`super::Catalog::packages`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PackageId(pub usize);

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sdk {
    pub id: String,
    pub language: Language,
    /// The SDK that this one wraps. Its origins and matchers hold here too.
    pub extends: Option<String>,
    /// What the verdict adds for a package on a legacy version.
    pub legacy_note: Option<String>,
    #[serde(rename = "package")]
    pub(super) packages: Vec<SdkPackage>,
    /// Each origin, with what gives one: `Name()` is a call, an annotation or a base class, and `a.b` a member.
    #[serde(default)]
    pub(super) origins: BTreeMap<String, Patterns>,
    /// Each origin, with the methods so much its own that they give away a receiver of unknown kind.
    #[serde(default)]
    pub(super) guess: BTreeMap<String, Vec<String>>,
    /// The origin of `()`, if the SDK gives the unit value methods.
    pub(super) unit: Option<String>,
    #[serde(default, rename = "callback")]
    pub(super) callbacks: Vec<CallbackSpec>,
    #[serde(default, rename = "signal")]
    pub(super) signals: Vec<Matcher>,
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
    /// Absent if no release speaks 2026-07-28.
    pub modern_from: Option<String>,
    /// Cargo features of which one must be on as well.
    #[serde(default)]
    pub modern_features: Vec<String>,
    /// A sentence that names the version to move to. Absent if the package holds no protocol code.
    pub upgrade: Option<String>,
    /// A package whose installed version decides the era, from `modern_from` on.
    pub decided_by: Option<String>,
    /// A package that each release of this one holds to its own generation.
    pub holds: Option<String>,
    /// The position of its SDK in the catalog.
    #[serde(skip)]
    pub sdk: usize,
}

impl SdkPackage {
    pub fn is_named(&self, name: &str) -> bool {
        self.name == name || self.also_named.iter().any(|other| other == name)
    }

    pub fn imports(&self) -> &[String] {
        if self.imports.is_empty() { std::slice::from_ref(&self.name) } else { &self.imports }
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct CallbackSpec {
    /// The calls that are given the function, or the methods of a base class that it overrides.
    pub of: Patterns,
    #[serde(default)]
    pub options: Patterns,
    pub parameter: usize,
    pub earlier_with_only: Option<Vec<String>>,
    pub origin: String,
}
