//! Finds the places where two JSON values differ.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::model::wording::excerpt;
use crate::verify::pointer::{child, embedded};

/// How many differences a sentence names.
const MAX_NAMED: usize = 3;
/// Of a long value, around the first character that differs.
const EXCERPT_CHARACTERS: usize = 200;

#[derive(Debug, PartialEq)]
pub struct Difference {
    pub pointer: String,
    /// Null stands for what is absent, too: SDKs differ in which they write.
    pub before: Value,
    pub after: Value,
}

impl Difference {
    pub fn is_in_digits(&self) -> bool {
        let rest = |value: &Value| value.to_string().replace(|it: char| it.is_ascii_digit(), "");
        rest(&self.before) == rest(&self.after)
    }
}

/// Looks into JSON that is written as text, so that its spacing and order do not count.
pub fn between(before: &Value, after: &Value) -> Vec<Difference> {
    let mut found = Vec::new();
    collect(before, after, "", &mut found);
    found
}

fn collect(before: &Value, after: &Value, pointer: &str, found: &mut Vec<Difference>) {
    match (before, after) {
        _ if before == after => {}
        (Value::Number(one), Value::Number(other))
            if (one.is_f64() || other.is_f64()) && one.as_f64() == other.as_f64() => {}
        (Value::Object(one), Value::Object(other)) => {
            for key in one.keys().chain(other.keys()).collect::<BTreeSet<_>>() {
                collect(&before[key], &after[key], &child(pointer, key), found);
            }
        }
        (Value::Array(one), Value::Array(other)) if one.len() == other.len() => {
            for (index, (one, other)) in one.iter().zip(other).enumerate() {
                collect(one, other, &format!("{pointer}/{index}"), found);
            }
        }
        _ => match embedded(before).zip(embedded(after)) {
            Some((one, other)) => collect(&one, &other, pointer, found),
            None => {
                found.push(Difference { pointer: pointer.to_owned(), before: before.clone(), after: after.clone() })
            }
        },
    }
}

/// `` `/type` from "integer" to "string" ``, for the first few.
pub fn describe(differences: &[Difference]) -> String {
    let text = |value: &Value| if value.is_null() { "nothing".to_owned() } else { value.to_string() };
    let phrase = |it: &Difference| {
        let place = if it.pointer.is_empty() { String::new() } else { format!("`{}` ", it.pointer) };
        let (before, after) = (text(&it.before), text(&it.after));
        let alike = before.chars().zip(after.chars()).take_while(|(one, other)| one == other).count();
        let start = alike.saturating_sub(EXCERPT_CHARACTERS / 2);
        let [before, after] = [before, after].map(|text| excerpt(&text, start, EXCERPT_CHARACTERS));
        format!("{place}from {before} to {after}")
    };
    let mut phrases: Vec<_> = differences.iter().take(MAX_NAMED).map(phrase).collect();
    if differences.len() > MAX_NAMED {
        phrases.push(format!("and {} more", differences.len() - MAX_NAMED));
    }
    phrases.join("; ")
}
