//! A Bloom filter of 64 bits, which spares most lookups of a name in a small set that lacks it.

/// The bit of a name, by its length and its first letter. A set's sketch has the bits of all its names.
#[inline]
pub fn sketch(name: &str) -> u64 {
    1 << ((name.len() * 7 + usize::from(name.bytes().next().unwrap_or_default())) % 64)
}
