//! What a command says beside its report.

use std::io::{self, Write};

use crate::model::Audit;
use crate::report::escape;

/// Says on standard error what the audit did not cover.
pub fn warn(audit: &Audit) {
    for (lead, gaps) in [("skipped ", &audit.skipped), ("did not audit ", &audit.not_audited), ("", &audit.warnings)] {
        for gap in gaps {
            tell(&format!("warning: {lead}{}: {}", gap.path, gap.reason));
        }
    }
}

/// One line on standard error. Unlike `eprintln!`, it does not panic when that is closed.
pub fn tell(message: &str) {
    let _ = writeln!(io::stderr(), "{}", escape::line(message));
}
