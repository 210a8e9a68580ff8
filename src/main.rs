//! The command-line program.

use mcp_migration_audit::{allocator, cli};

fn main() -> std::process::ExitCode {
    allocator::configure();
    cli::main()
}
