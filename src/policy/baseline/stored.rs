//! The baseline as a file: sorted JSON, one entry a line.

use serde::{Deserialize, Serialize};

use crate::model::{Exposure, Severity};

const SCHEMA_VERSION: u64 = 1;

/// One accepted finding. Two equal findings have two equal entries, so that branches merge line by line.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Entry {
    /// Relative to the baseline's folder, with `/`.
    pub path: String,
    pub rule: String,
    pub anchor: String,
    /// A digest of the code that ignores its layout. Absent outside source code.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
    /// The folder of its package, for a manifest or a deployment file, which packages may share.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub package: Option<String>,
    pub severity: Severity,
    /// Whether only `--include-tests` finds it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub test: bool,
    /// Whether its server or client spoke only the old protocol, so that no modern peer could reach it. Absent outside
    /// source code, and in the baselines of version 0.1.0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dormant: Option<bool>,
    /// Whether only a legacy entry point led to it, though a modern one stood beside that.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub legacy_only: bool,
}

impl Entry {
    /// `None` if the entry does not say.
    pub fn exposure(&self) -> Option<Exposure> {
        Some(match self.dormant? {
            true => Exposure::Dormant,
            false if self.legacy_only => Exposure::LegacyOnly,
            false => Exposure::Live,
        })
    }
}

#[derive(Deserialize)]
#[serde(expecting = "an object with `schema_version` and `entries`")]
struct Header {
    schema_version: u64,
}

#[derive(Deserialize)]
struct Body {
    entries: Vec<Entry>,
}

pub fn parse(text: &str) -> Result<Vec<Entry>, String> {
    let invalid = |cause| format!("it is not a baseline: {cause}");
    match serde_json::from_str::<Header>(text).map_err(invalid)?.schema_version {
        SCHEMA_VERSION => Ok(serde_json::from_str::<Body>(text).map_err(invalid)?.entries),
        other => Err(format!("its schema_version is {other}, and this release of the tool reads {SCHEMA_VERSION}")),
    }
}

pub fn render(entries: &[Entry]) -> String {
    let line = |entry| format!("\n    {}", serde_json::to_string(entry).expect("an entry is plain data"));
    let lines: Vec<_> = entries.iter().map(line).collect();
    format!("{{\n  \"schema_version\": {SCHEMA_VERSION},\n  \"entries\": [{}\n  ]\n}}\n", lines.join(","))
}
