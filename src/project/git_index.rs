//! The paths in Git's index, versions 2 to 4, as gitformat-index(5) describes it.

use std::fs;
use std::path::Path;

use super::read::{read_bytes, read_text_at};

#[derive(Debug, PartialEq, Eq)]
pub struct Tracked {
    /// From the top of the repository, with `/`. A folder that a sparse index leaves out ends in `/`.
    pub path: String,
    pub is_submodule: bool,
    /// Whether a sparse checkout may leave it out.
    pub skips_worktree: bool,
}

/// What a repository tracks, sorted by path. Nothing, before its first `git add`.
pub fn read(repository: &Path) -> Result<Vec<Tracked>, String> {
    let mut folder = repository.join(".git");
    // In a worktree or a submodule, `.git` is a file that names the folder.
    if let Some(named) = read_text_at(&folder).ok().as_deref().and_then(|text| text.strip_prefix("gitdir:")) {
        folder = repository.join(named.trim());
    }
    if !folder.join("index").exists() {
        return Ok(Vec::new());
    }
    let common = folder.join(read_text_at(&folder.join("commondir")).unwrap_or_default().trim());
    let config = read_text_at(&common.join("config")).unwrap_or_default().to_ascii_lowercase();
    let is_sha256 = config.lines().any(|line| line.contains("objectformat") && line.contains("sha256"));
    let hash_bytes = if is_sha256 { 32 } else { 20 };
    let damaged = || "is damaged, or of an unknown version".to_owned();

    let bytes = read_bytes(&folder.join("index"))?;
    let (mut tracked, extensions) = entries(&bytes, hash_bytes).ok_or_else(damaged)?;
    // A split index keeps most of its entries in a second file, which its first extension names.
    if let Some(hash) = extensions.strip_prefix(b"link").and_then(|link| link.get(4..4 + hash_bytes)) {
        let hash: String = hash.iter().map(|byte| format!("{byte:02x}")).collect();
        let shared = folder.join(format!("sharedindex.{hash}"));
        if fs::exists(&shared).unwrap_or_default() {
            tracked.extend(entries(&read_bytes(&shared)?, hash_bytes).ok_or_else(damaged)?.0);
        }
    }
    tracked.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(tracked)
}

/// The entries, and the bytes after them.
fn entries(mut bytes: &[u8], hash_bytes: usize) -> Option<(Vec<Tracked>, &[u8])> {
    const SUBMODULE_MODE: usize = 0o160_000;
    const HAS_EXTENDED_FLAGS: usize = 0x4000;
    const SKIP_WORKTREE: usize = 0x4000;
    /// Git writes no longer path, and version 4 could otherwise repeat a huge one in every entry.
    const MAX_PATH: usize = 1 << 16;

    bytes = bytes.strip_prefix(b"DIRC")?;
    let version = number(&mut bytes, 4).filter(|version| (2..=4).contains(version))?;
    let (mut tracked, mut path) = (Vec::new(), Vec::new());
    for _ in 0..number(&mut bytes, 4)? {
        let start = bytes.len();
        bytes.split_off(..24)?;
        let mode = number(&mut bytes, 4)?;
        bytes.split_off(..12 + hash_bytes)?;
        let extended = if number(&mut bytes, 2)? & HAS_EXTENDED_FLAGS == 0 { 0 } else { number(&mut bytes, 2)? };
        // Version 4 writes only how a path differs from the one before.
        let kept = if version == 4 { path.len().checked_sub(varint(&mut bytes)?)? } else { 0 };
        path.truncate(kept);
        let length = memchr::memchr(0, bytes).filter(|length| kept + length < MAX_PATH)?;
        path.extend(bytes.split_off(..length)?);
        let padding = if version == 4 { 1 } else { 8 - (start - bytes.len()) % 8 };
        bytes.split_off(..padding)?;
        tracked.push(Tracked {
            path: String::from_utf8_lossy(&path).into_owned(),
            is_submodule: mode == SUBMODULE_MODE,
            skips_worktree: extended & SKIP_WORKTREE != 0,
        });
    }
    Some((tracked, bytes))
}

fn number(bytes: &mut &[u8], length: usize) -> Option<usize> {
    Some(bytes.split_off(..length)?.iter().fold(0, |number, &byte| number << 8 | usize::from(byte)))
}

fn varint(bytes: &mut &[u8]) -> Option<usize> {
    let mut value = 0usize;
    loop {
        let byte = number(bytes, 1)?;
        value = value.checked_add(byte & 0x7f)?;
        if byte < 0x80 {
            return Some(value);
        }
        value = value.checked_add(1)?.checked_mul(0x80)?;
    }
}
