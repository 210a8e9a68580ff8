//! Keeps credentials out of reports and errors, also where a server echoes them.

use std::cmp::Reverse;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD, URL_SAFE_NO_PAD};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::Value;

const REDACTED: &str = "[redacted]";
/// `X-Debug: 1` is no credential, and would blank every 1 in a report.
const MIN_LENGTH: usize = 4;
/// `X-Sort: name` must not rename the `name` of every tool.
const MAX_PLAIN_KEY: usize = 7;
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// Each in every spelling that is looked for, the longest first.
#[derive(Clone, Default)]
pub struct Secrets(Vec<String>);

impl Secrets {
    /// Adds a header's value, and its parts: the token of `Bearer TOKEN`, each value of `a=1; b=2`, and the password
    /// in `Basic BASE64`.
    pub fn add_header(&mut self, value: &str) {
        self.add(value);
        if let Some((scheme, token)) = value.split_once(' ') {
            self.add(token.trim());
            if scheme.eq_ignore_ascii_case("basic")
                && let Ok(pair) = STANDARD.decode(token.trim())
                && let Some((_, password)) = String::from_utf8_lossy(&pair).split_once(':')
            {
                self.add(password);
            }
        }
        for (_, part) in value.split([';', ',']).filter_map(|pair| pair.split_once('=')) {
            self.add(part.trim().trim_matches('"'));
        }
    }

    pub fn add(&mut self, secret: &str) {
        if secret.len() < MIN_LENGTH {
            return;
        }
        let in_json = |text: &str| {
            let quoted = Value::from(text).to_string();
            quoted[1..quoted.len() - 1].to_owned()
        };
        self.0.extend([
            secret.to_owned(),
            in_json(secret),
            in_json(&in_json(secret)),
            secret.replace('/', "\\/"),
            percent_decode_str(secret).decode_utf8_lossy().into_owned(),
            utf8_percent_encode(secret, RESERVED).to_string(),
            STANDARD_NO_PAD.encode(secret),
            URL_SAFE_NO_PAD.encode(secret),
        ]);
        self.0.retain(|spelling| spelling.len() >= MIN_LENGTH);
        self.0.sort_by_key(|spelling| (Reverse(spelling.len()), spelling.clone()));
        self.0.dedup();
    }

    pub fn redact(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, secret| text.replace(secret, REDACTED))
    }

    pub fn redact_value(&self, value: &mut Value) {
        match value {
            _ if self.0.is_empty() => {}
            Value::String(text) => *text = self.redact(text),
            Value::Number(number) if self.0.contains(&number.to_string()) => *value = REDACTED.into(),
            Value::Array(items) => items.iter_mut().for_each(|item| self.redact_value(item)),
            Value::Object(members) => {
                for (key, mut member) in std::mem::take(members) {
                    self.redact_value(&mut member);
                    members.insert(if key.len() > MAX_PLAIN_KEY { self.redact(&key) } else { key }, member);
                }
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hides_a_value_its_parts_and_their_encodings() {
        let mut secrets = Secrets::default();
        for value in ["Bearer a\"b/c+d", "sid=cookie-1; theme=x", "Basic dXNlcjpodW50ZXIy", "1"] {
            secrets.add_header(value);
        }
        let echo = r#"a"b/c+d a\"b/c+d a%22b%2Fc%2Bd YSJiL2MrZA cookie-1 hunter2 x 1"#;
        assert_eq!(secrets.redact(echo), format!("{}x 1", "[redacted] ".repeat(6)));
    }
}
