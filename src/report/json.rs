//! The JSON reports: the whole audit, its inventory, or a verification, under a versioned header.

use serde::Serialize;

use super::escape;
use super::tool::TOOL_VERSION;
use crate::model::TARGET;

pub const SCHEMA_VERSION: u32 = 1;

#[derive(Serialize)]
struct Report<'a, T> {
    schema_version: u32,
    tool_version: &'a str,
    target: &'a str,
    #[serde(flatten)]
    body: &'a T,
}

pub fn render(body: &impl Serialize) -> String {
    document(&Report { schema_version: SCHEMA_VERSION, tool_version: TOOL_VERSION, target: TARGET, body })
}

/// Indented JSON that is safe to print.
pub fn document(value: &impl Serialize) -> String {
    escape::json(&serde_json::to_string_pretty(value).expect("every key in a report is a string")) + "\n"
}
