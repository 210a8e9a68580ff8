//! Finds what MCP 2026-07-28 breaks in a code base. `docs/architecture.md` describes the stages.

mod audit;
mod cli;
mod fix;
mod project;
mod report;
mod resolve;
mod rules;
mod syntax;

fn main() -> std::process::ExitCode {
    cli::main()
}
