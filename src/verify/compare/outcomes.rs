//! Compares two outcomes of one call, and tells a changed value from one that differs on each run.

use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};
use serde_json::Value;

use super::difference::{Difference, between};
use crate::model::CallOutcome;
use crate::verify::calls::Call;
use crate::verify::pointer::{as_text, is_within};

/// A timestamp, a time of day, a duration, seconds or milliseconds since 1970, a long fraction, a UUID.
const VOLATILE: &str = r"(?x-u)
    \d{4}-\d\d-\d\d[T\ ]\d\d:\d\d(:\d\d([.,]\d+)?)?(Z|[+-]\d\d:?\d\d)? | \b\d\d?:\d\d:\d\d(\.\d+)?
    | \b\d+(\.\d+)?\ ?(ms|ns|us)\b | \b\d+\.\d+\ ?s\b | \b1[5-9]\d{8}(\d{3}){0,3}(\.\d+)?\b | \b0\.\d{12,}
    | [[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}";

pub struct Comparison {
    pub changed: Vec<Difference>,
    /// Ids, times and the like.
    pub volatile: Vec<Difference>,
}

/// An outcome, with those of its era, whose saved values it may repeat.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub outcome: &'a CallOutcome,
    pub all: &'a [CallOutcome],
}

pub fn compare(call: &Call, before: Side, after: Side) -> Comparison {
    let mut differences = between(&before.outcome.value, &after.outcome.value);
    differences.retain(|difference| !call.ignore.iter().any(|outer| is_within(&difference.pointer, outer)));
    // Each side's saved values in pairs, as `cart-1` and `cart-2`. One that is the same on both sides explains nothing.
    let saved = before.all.iter().zip(after.all).flat_map(|(one, other)| {
        one.saved.iter().filter_map(|(name, value)| Some((as_text(value), as_text(other.saved.get(name)?))))
    });
    let (was, is): (Vec<_>, Vec<_>) = saved.filter(|(was, is)| was != is).unzip();
    let (volatile, changed) =
        differences.into_iter().partition(|it| masked(&it.before, &was) == masked(&it.after, &is));
    Comparison { changed, volatile }
}

/// The text of a value, with a placeholder for each saved value and for what looks made anew on each run.
fn masked(value: &Value, saved: &[String]) -> Vec<u8> {
    static PATTERNS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        [VOLATILE, r"(?-u)[[:alnum:]_-]{8,}"].map(|pattern| Regex::new(pattern).expect("the pattern is valid"))
    });
    // `7` and `"7"` stay different.
    let mut text = format!("{} {}", value.is_string(), as_text(value));
    for value in saved.iter().filter(|value| !value.is_empty()) {
        text = without_word(&text, value);
    }
    let [volatile, word] = &*PATTERNS;
    let text = volatile.replace_all(text.as_bytes(), &b"\0"[..]);
    word.replace_all(&text, |found: &Captures| if is_random(&found[0]) { vec![0] } else { found[0].to_vec() })
        .into_owned()
}

/// The id `1` is not replaced in `12`.
fn without_word(text: &str, word: &str) -> String {
    let (mut kept, mut end) = (String::new(), 0);
    for (start, _) in text.match_indices(word) {
        let (before, after) = (&text[..start], &text[start + word.len()..]);
        if !before.ends_with(char::is_alphanumeric) && !after.starts_with(char::is_alphanumeric) {
            kept.extend([&text[end..start], "\0"]);
            end = start + word.len();
        }
    }
    kept + &text[end..]
}

/// `9f86d081`, `cart_V1StGXR8Z5jdHi6B`; not `20260728`, `version2` or `getCartItems`.
fn is_random(word: &[u8]) -> bool {
    let is_hex =
        |part: &[u8]| part.len() >= 8 && part.iter().all(u8::is_ascii_hexdigit) && !part.iter().all(u8::is_ascii_digit);
    let class = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
    let switches = word.windows(2).filter(|pair| class(&pair[0]) != class(&pair[1])).count();
    word.split(|byte| b"_-".contains(byte)).any(is_hex)
        || word.len() >= 10 && switches * 5 >= word.len() * 2 - 5 && switches >= 5
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn is_alike(one: &str, other: &str) -> bool {
        masked(&json!(one), &["7".to_owned()]) == masked(&json!(other), &["8".to_owned()])
    }

    #[test]
    fn ids_and_times_are_volatile() {
        assert!(is_alike("at 2026-07-28T10:00:00Z in 12ms", "at 2026-07-29T11:30:05.25Z in 9ms"));
        assert!(is_alike("id 3f2b8c1e-0a4d-4e6f-9b7a-112233445566", "id 00000000-1111-4222-8333-444444444444"));
        assert!(is_alike("cart_9f86d081 V1StGXR8_Z5jdHi6B", "cart_e3b0c442 x7Kq2LmZ0aBv9TyPw"));
        assert!(is_alike("cart 7 at 1790000000.5", "cart 8 at 1790000321.25"));
    }

    #[test]
    fn counts_prices_and_words_are_not() {
        for (one, other) in [("1 item", "0 items"), ("17", "18"), ("9.99", "19.99"), ("getCartItems", "getUserNames")] {
            assert!(!is_alike(one, other), "{one}");
        }
    }
}
