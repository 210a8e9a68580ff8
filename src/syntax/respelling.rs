//! Turns valid syntax that a grammar lacks into syntax that it has, in a copy of the text that only the parser sees.
//!
//! `export type * from "a"` becomes `export      * from "a"`. Every byte keeps its offset, and names are read from the
//! real text. So a pattern may also match inside a string or a comment, as long as it leaves the delimiters alone.

use std::borrow::Cow;

use regex::bytes::{Regex, RegexBuilder};

/// What takes the place of a pattern's first group.
#[derive(Clone, Copy)]
pub enum Fill {
    /// This text, padded with spaces. It must be no longer than the group.
    Text(&'static str),
    /// An identifier: `___`.
    Identifier,
}

pub const BLANK: Fill = Fill::Text("");

pub struct Respellings(Vec<(Regex, Fill)>);

impl Respellings {
    /// In a pattern, `NAME` stands for an identifier and `STRING` for a string in single or double quotes.
    pub fn new(table: &[(&str, Fill)]) -> Self {
        let compile = |pattern: &str| {
            let pattern = pattern.replace("NAME", r"[\w$\x80-\xff]+").replace("STRING", r#"(?:"[^"\n]*"|'[^'\n]*')"#);
            RegexBuilder::new(&pattern).unicode(false).multi_line(true).build().expect("the patterns are valid")
        };
        Self(table.iter().map(|&(pattern, fill)| (compile(pattern), fill)).collect())
    }

    pub fn apply(&self, text: &mut Cow<[u8]>) {
        for (pattern, fill) in &self.0 {
            let places: Vec<_> = pattern.captures_iter(text).filter_map(|found| Some(found.get(1)?.range())).collect();
            for place in places {
                let bytes = &mut text.to_mut()[place];
                match fill {
                    Fill::Text(start) => {
                        bytes.fill(b' ');
                        bytes[..start.len()].copy_from_slice(start.as_bytes());
                    }
                    Fill::Identifier => bytes.fill(b'_'),
                }
            }
        }
    }
}
