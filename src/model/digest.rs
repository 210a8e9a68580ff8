//! The hash that fingerprints and baselines store.

use std::fmt::Write;

use sha2::{Digest, Sha256};

/// The first 128 bits of SHA-256, in hex.
pub fn digest(parts: &[&str]) -> String {
    let bytes = Sha256::digest(parts.join("\0"));
    bytes[..16].iter().fold(String::new(), |mut hex, byte| {
        let _ = write!(hex, "{byte:02x}");
        hex
    })
}
