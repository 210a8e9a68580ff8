//! Renders a finished audit or verification, one module a format. Holds no analysis.

mod concise;
pub mod escape;
mod github;
mod gitlab;
mod groups;
mod html;
mod inventory;
mod json;
mod markdown;
mod phrases;
mod repository;
mod sarif;
mod summary;
mod text;
mod tool;
mod verification;
mod why;

use crate::catalog::Catalog;
use crate::model::{Audit, Verification};
use inventory::Inventory;

pub use json::SCHEMA_VERSION;
pub use text::{Look, explain, rule_list};
pub use why::explanation;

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
    /// Annotations, for GitHub Actions
    Github,
    /// A Code Quality report, for GitLab
    Gitlab,
    /// One page with filters, which works offline
    Html,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum InventoryFormat {
    /// Tables for a terminal
    Text,
    /// Tables to paste into a ticket
    Markdown,
    /// Rows, totals and stored state, for programs
    Json,
    /// The package rows and the gaps, for a spreadsheet
    Csv,
    /// One page with filters, which works offline
    Html,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum VerifyFormat {
    /// The checks, with each failure's request and reply, for a terminal
    Text,
    /// The same, to paste into a ticket
    Markdown,
    /// Also all that was observed, for programs, --against and `check --verified`
    Json,
}

pub fn render(format: Format, audit: &Audit, catalog: &Catalog, look: Look) -> String {
    match format {
        Format::Text => text::render(audit, catalog, look),
        Format::Concise => concise::render(audit, look),
        Format::Markdown => markdown::render(audit, catalog),
        Format::Json => json::render(audit),
        Format::Sarif => sarif::render(audit, catalog),
        Format::Github => github::render(audit, catalog, look),
        Format::Gitlab => gitlab::render(audit),
        Format::Html => html::render(html::Page::Check, audit, catalog),
    }
}

pub fn render_inventory(format: InventoryFormat, audit: &Audit, catalog: &Catalog, look: Look) -> String {
    match format {
        InventoryFormat::Text => text::inventory::render(audit, catalog, look),
        InventoryFormat::Markdown => inventory::markdown::render(audit, catalog),
        InventoryFormat::Json => json::render(&Inventory::of(audit)),
        InventoryFormat::Csv => inventory::csv::render(&Inventory::of(audit)),
        InventoryFormat::Html => html::render(html::Page::Inventory, audit, catalog),
    }
}

pub fn render_verification(format: VerifyFormat, run: &Verification, look: Look) -> String {
    match format {
        VerifyFormat::Text => text::verification::render(run, look),
        VerifyFormat::Markdown => verification::markdown(run),
        VerifyFormat::Json => json::render(run),
    }
}
