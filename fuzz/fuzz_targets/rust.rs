#![no_main]

use mcp_migration_audit_fuzz::{Language, check_lowering};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| check_lowering(Language::Rust, bytes));
