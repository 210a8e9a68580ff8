//! `${name}` in a calls file, which stands for a value that an earlier call saved. `$${` is a literal `${`.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::verify::pointer::as_text;

pub type Saved = BTreeMap<String, Value>;

/// The error is the name that was not saved.
pub fn fill_text(text: &str, saved: &Saved) -> Result<String, String> {
    let (mut filled, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once("${") {
        match (before.strip_suffix('$'), after.split_once('}')) {
            (None, Some((name, after))) => {
                filled.extend([before, &as_text(saved.get(name).ok_or(name)?)]);
                rest = after;
            }
            (unescaped, _) => {
                filled.extend([unescaped.unwrap_or(before), "${"]);
                rest = after;
            }
        }
    }
    Ok(filled + rest)
}

/// A string that is one `${name}` and nothing else takes the saved value's type.
pub fn fill(value: &Value, saved: &Saved) -> Result<Value, String> {
    Ok(match value {
        Value::String(text) => match text.strip_prefix("${").and_then(|name| saved.get(name.strip_suffix('}')?)) {
            Some(whole) => whole.clone(),
            None => fill_text(text, saved)?.into(),
        },
        Value::Array(items) => items.iter().map(|item| fill(item, saved)).collect::<Result<_, _>>()?,
        Value::Object(members) => members
            .iter()
            .map(|(key, member)| Ok((key.clone(), fill(member, saved)?)))
            .collect::<Result<_, String>>()?,
        _ => value.clone(),
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn fills_whole_values_and_parts_of_text() {
        let saved = Saved::from([("n".to_owned(), json!(7))]);
        let filled = fill(&json!({ "a": ["${n}", "#${n} $${n} ${"] }), &saved);
        assert_eq!(filled, Ok(json!({ "a": [7, "#7 ${n} ${"] })));
        assert_eq!(fill(&json!("${m}"), &saved), Err("m".to_owned()));
    }
}
