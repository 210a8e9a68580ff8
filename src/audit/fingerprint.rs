//! Names each finding in a way that outlasts edits elsewhere in its file.

use std::fmt::Write;

use rustc_hash::FxHashMap;
use sha2::{Digest, Sha256};

use super::{Finding, Place};
use crate::project::Package;

pub fn digest(parts: &[&str]) -> String {
    let bytes = Sha256::digest(parts.join("\0"));
    bytes[..16].iter().fold(String::new(), |mut hex, byte| {
        let _ = write!(hex, "{byte:02x}");
        hex
    })
}

/// Depends on neither the line nor the working directory.
pub fn of(rule: &str, package: &Package, place: &Place, anchor: &str) -> String {
    let root = package.root.absolute.ancestors().find(|above| place.file.starts_with(above));
    let path = root.and_then(|root| place.file.strip_prefix(root).ok()).unwrap_or(&place.file);
    digest(&[rule, &package.name, &path.to_string_lossy().replace('\\', "/"), anchor])
}

/// Tells equal findings apart by their order.
pub fn make_unique(findings: &mut [Finding]) {
    let mut seen = FxHashMap::<String, usize>::default();
    for finding in findings {
        let earlier = seen.entry(finding.fingerprint.clone()).or_default();
        if *earlier > 0 {
            finding.fingerprint = digest(&[&finding.fingerprint, &earlier.to_string()]);
        }
        *earlier += 1;
    }
}
