//! Finds what MCP 2026-07-28 breaks in a code base. `docs/architecture.md` describes the stages.

mod audit;
mod project;
mod rules;

fn main() {}
