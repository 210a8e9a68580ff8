//! What a declaration says of the strings that go with it: literal types, and the attributes of serde and strum.
//!
//! None of these strings is a named node. Baselines store a digest of the names in a statement, so a new one would
//! make them stale.

use super::tree::{Flag, Kind, Node, Slot};

/// Python's generic types whose values are those of their arguments, as in `Optional[Literal["a"]]`.
const TRANSPARENT_TYPES: [&str; 9] =
    ["Literal", "Optional", "Union", "Annotated", "Final", "ClassVar", "Required", "NotRequired", "ReadOnly"];

impl<'a> Node<'a> {
    /// The string, if this node is one string literal type: TypeScript's `'a'`, or the `"a"` in `Literal["a", "b"]`.
    pub fn literal_type(self) -> Option<&'a str> {
        if !self.has(Flag::LiteralType) {
            return None;
        }
        let quotes = ['"', '\'', '`'];
        Some(self.text().trim_start_matches(char::is_alphabetic).trim_matches(quotes))
    }

    /// The strings that a type allows: `a` and `b` for `'a' | 'b' | undefined`. A field, a parameter or a type alias
    /// answers for its type.
    pub fn literal_types(self) -> Vec<&'a str> {
        self.literal_type_nodes().into_iter().filter_map(Self::literal_type).collect()
    }

    /// The node of each of [`Self::literal_types`].
    pub fn literal_type_nodes(self) -> Vec<Self> {
        if self.has(Flag::LiteralType) {
            return vec![self];
        }
        let parts: Vec<Self> = match self.kind() {
            // Python's `Method = Literal["a"]` has its type where a value would be.
            Kind::Binding => self.all(Slot::Type).chain(self.all(Slot::Value)).collect(),
            Kind::Parameter => self.all(Slot::Type).collect(),
            Kind::Or => self.children().collect(),
            Kind::Index if TRANSPARENT_TYPES.contains(&self.head_name()) => self.all(Slot::Key).collect(),
            Kind::Other => self.children().filter(|part| part.has(Flag::LiteralType)).collect(),
            _ => Vec::new(),
        };
        parts.into_iter().flat_map(Self::literal_type_nodes).collect()
    }

    /// The value of the first of [`Self::attributes`] that has this key: `method` for `attribute("serde", "tag")`.
    pub fn attribute(self, tool: &str, key: &str) -> Option<&'a str> {
        self.attributes().find(|it| it.tool == tool && it.key == key).map(|it| it.value.as_str())
    }

    /// The strings that serde and strum read or write for a variant or a field, where an attribute decides them.
    ///
    /// `#[serde(rename = "tools/list")] List` gives `tools/list`, and `SetLevel` in an enum with
    /// `#[serde(rename_all = "camelCase")]` gives `setLevel`. A plain variant gives none.
    pub fn serialized_names(self) -> Vec<String> {
        let name = self.child(Slot::Target).unwrap_or(self).name();
        let mut names = Vec::new();
        for (tool, keys, case_key) in
            [("serde", &["rename"][..], "rename_all"), ("strum", &["serialize", "to_string"], "serialize_all")]
        {
            let before = names.len();
            for attribute in self.attributes().filter(|it| it.tool == tool && keys.contains(&it.key.as_str())) {
                names.push(attribute.value.clone());
            }
            if names.len() == before
                && let Some(case) = self.parent().and_then(|owner| owner.attribute(tool, case_key))
            {
                names.push(in_case(name.trim_start_matches("r#"), case));
            }
        }
        for alias in self.attributes().filter(|it| it.tool == "serde" && it.key == "alias") {
            names.push(alias.value.clone());
        }
        names.dedup();
        names
    }
}

/// `SetLevel` or `set_level` in a case that serde or strum names, such as `kebab-case`.
fn in_case(name: &str, case: &str) -> String {
    let mut words: Vec<String> = Vec::new();
    for part in name.split('_') {
        for (at, letter) in part.char_indices() {
            match words.last_mut() {
                Some(word) if at > 0 && !letter.is_uppercase() => word.push(letter),
                _ => words.push(letter.to_lowercase().collect()),
            }
        }
    }
    let capitalised = |word: &String| {
        let first = word.ceil_char_boundary(1);
        word[..first].to_uppercase() + &word[first..]
    };
    match case {
        "lowercase" => name.to_lowercase(),
        "UPPERCASE" => name.to_uppercase(),
        "snake_case" => words.join("_"),
        "kebab-case" | "kebab_case" => words.join("-"),
        "SCREAMING_SNAKE_CASE" => words.join("_").to_uppercase(),
        "SCREAMING-KEBAB-CASE" => words.join("-").to_uppercase(),
        "PascalCase" => words.iter().map(capitalised).collect(),
        "camelCase" => words.iter().take(1).cloned().chain(words.iter().skip(1).map(capitalised)).collect(),
        _ => name.to_owned(),
    }
}
