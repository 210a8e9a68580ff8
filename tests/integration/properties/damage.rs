//! Breaks a file the way that editors, merges and half-finished work do.

use super::random::Random;

const SCRAPS: [&str; 20] = [
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    "\"",
    "'",
    "`",
    "\\",
    ",",
    ".",
    "=",
    "\n",
    "\r",
    "é",
    "🦀",
    "/*",
    "#",
    "\n<<<<<<< HEAD\n",
];

/// At any byte, so also inside a character.
pub fn truncate(bytes: &mut Vec<u8>, random: &mut Random) {
    bytes.truncate(random.below(bytes.len() + 1));
}

pub fn mutate(bytes: &mut Vec<u8>, random: &mut Random) {
    for _ in 0..=random.below(8) {
        let mut stretch = || {
            let start = random.below(bytes.len() + 1);
            start..bytes.len().min(start + random.below(24))
        };
        let (here, there) = (stretch(), stretch());
        let (replaced, new) = match random.below(5) {
            0 => (here, Vec::new()),
            1 => (here, bytes[there].to_vec()),
            2 => (here.start..here.start, vec![random.below(256) as u8]),
            _ => (here.start..here.start, random.pick(&SCRAPS).into()),
        };
        bytes.splice(replaced, new);
    }
}
