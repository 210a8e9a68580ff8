//! Renders a finished audit, one module a format. Holds no analysis.

mod concise;
pub mod escape;
mod groups;
mod json;
mod markdown;
mod phrases;
mod sarif;
mod text;

use crate::audit::Audit;
use crate::rules::Catalog;

pub use text::{Look, explain, rule_list};

const TOOL_NAME: &str = env!("CARGO_PKG_NAME");
const TOOL_VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Excerpts, fixes and the checklist, for a terminal
    Text,
    /// One line a finding
    Concise,
    /// A migration plan to paste into a ticket
    Markdown,
    /// The whole audit, for programs
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
}

pub fn render(format: Format, audit: &Audit, catalog: &Catalog, look: Look) -> String {
    match format {
        Format::Text => text::render(audit, catalog, look),
        Format::Concise => concise::render(audit, look),
        Format::Markdown => markdown::render(audit, catalog),
        Format::Json => json::render(audit),
        Format::Sarif => sarif::render(audit, catalog),
    }
}
