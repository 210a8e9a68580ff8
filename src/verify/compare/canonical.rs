//! Rewrites a list's entry so that what SDKs spell differently is spelled alike.

use serde_json::{Map, Value, json};

use crate::verify::pointer;
use crate::verify::spec::SPEC;

/// Keywords whose value is a schema or an array of them, and those whose value is a table of them.
const HOLD_SCHEMAS: [&str; 12] = [
    "items",
    "prefixItems",
    "additionalProperties",
    "propertyNames",
    "contains",
    "not",
    "if",
    "then",
    "else",
    "anyOf",
    "oneOf",
    "allOf",
];
const NAME_SCHEMAS: [&str; 2] = ["properties", "patternProperties"];
/// Keywords whose arrays are sets.
const UNORDERED: [&str; 6] = ["required", "enum", "type", "anyOf", "oneOf", "allOf"];
/// How many times its size a schema may grow by inlining, and how deeply. A few references can multiply to billions.
const MAX_GROWTH: usize = 10;
const MAX_NESTED: usize = 16;

/// Of a tool, a prompt or a resource, and of a prompt's argument.
pub fn entry(written: &Value) -> Value {
    let (mut entry, changes) = (written.clone(), &SPEC.sdk_changes);
    changes.fields.iter().for_each(|field| pointer::remove(&mut entry, field));
    let Value::Object(fields) = &mut entry else { return entry };
    for (name, value) in fields.iter_mut() {
        *value = match (name.as_str(), &*value) {
            ("inputSchema" | "outputSchema", root) => Inliner {
                root,
                is_output: name == "outputSchema",
                open: Vec::new(),
                room: root.to_string().len() * MAX_GROWTH,
            }
            .schema(root),
            ("description", text) => spaced(text),
            ("arguments", Value::Array(arguments)) => arguments.iter().map(self::entry).collect(),
            // fastmcp 4 gives `gift_note` the title `Gift Note`.
            ("title", title) if letters(title) == letters(&written["name"]) => Value::Null,
            _ => continue,
        };
    }
    let is_empty = |value: &Value| [Value::Null, json!(""), json!([]), json!({})].contains(value);
    fields.retain(|name, value| !is_empty(value) && changes.defaults.get(name) != Some(value));
    entry
}

fn letters(text: &Value) -> String {
    text.as_str().unwrap_or_default().replace(|it: char| !it.is_alphanumeric(), "").to_lowercase()
}

/// The author's words, with single spaces. SDKs differ in how they indent a docstring.
pub fn spaced(text: &Value) -> Value {
    let Some(written) = text.as_str() else { return text.clone() };
    let own = SPEC.sdk_changes.phrases.iter().fold(written.to_owned(), |text, phrase| text.replace(phrase, ""));
    let words: Vec<_> = own.split_whitespace().collect();
    if words.is_empty() { Value::Null } else { words.join(" ").into() }
}

struct Inliner<'a> {
    root: &'a Value,
    is_output: bool,
    /// The references that are being inlined.
    open: Vec<&'a str>,
    /// How many more bytes may be inlined.
    room: usize,
}

impl<'a> Inliner<'a> {
    fn schema(&mut self, written: &'a Value) -> Value {
        let keywords = match written {
            Value::Object(keywords) => keywords,
            Value::Array(schemas) => return schemas.iter().map(|schema| self.schema(schema)).collect(),
            _ => return written.clone(),
        };
        let (mut schema, changes) = (Map::new(), &SPEC.sdk_changes);
        for (keyword, value) in keywords.iter().filter(|(keyword, _)| !changes.keywords.contains(keyword)) {
            let mut value = match (keyword.as_str(), value) {
                ("$defs" | "definitions", _) => continue,
                ("$ref", Value::String(reference)) => {
                    for (keyword, value) in self.referenced(reference) {
                        schema.entry(keyword).or_insert(value);
                    }
                    continue;
                }
                ("description", _) => spaced(value),
                (keyword, Value::Object(named)) if NAME_SCHEMAS.contains(&keyword) => {
                    named.iter().map(|(name, schema)| (name.clone(), self.schema(schema))).collect()
                }
                (keyword, _) if HOLD_SCHEMAS.contains(&keyword) => self.schema(value),
                _ => value.clone(),
            };
            if let Some(set) = value.as_array_mut().filter(|_| UNORDERED.contains(&keyword.as_str())) {
                set.sort_by_cached_key(Value::to_string);
            }
            schema.insert(keyword.clone(), value);
        }
        // zod 4 also spells a format out as a pattern.
        if schema.contains_key("format") {
            schema.remove("pattern");
        }
        // rmcp 3 requires an `Option` field in what a tool returns, since it always writes the null.
        if let Some(properties) = schema.get("properties").filter(|_| self.is_output).cloned()
            && let Some(Value::Array(required)) = schema.get_mut("required")
        {
            required.retain(|name| properties[name.as_str().unwrap_or_default()]["nullable"] != true);
        }
        schema.retain(|keyword, value| !changes.keyword_defaults.get(keyword).is_some_and(|all| all.contains(value)));
        Value::Object(simplified(schema))
    }

    /// A reference that is not inlined keeps its last name: `#/definitions/Node` and `#/$defs/Node` are alike.
    fn referenced(&mut self, reference: &'a str) -> Map<String, Value> {
        let has_room = self.room > 0 && self.open.len() < MAX_NESTED && !self.open.contains(&reference);
        let target = reference.strip_prefix('#').and_then(|pointer| self.root.pointer(pointer)).filter(|_| has_room);
        let schema = match target {
            Some(target) => {
                self.room = self.room.saturating_sub(target.to_string().len());
                self.open.push(reference);
                let schema = self.schema(target);
                self.open.pop();
                schema
            }
            None => json!({ "$ref": reference.rsplit('/').next() }),
        };
        if let Value::Object(keywords) = schema { keywords } else { Map::new() }
    }
}

/// Gives one spelling to "or null", to a union of plain types, and to a wrapper around one schema:
/// `{"anyOf": [{"type": "string"}, {"type": "null"}]}` and `{"type": ["string", "null"]}` both become
/// `{"type": "string", "nullable": true}`.
fn simplified(mut schema: Map<String, Value>) -> Map<String, Value> {
    let mut is_nullable = false;
    let nulls = [json!({ "type": "null" }), json!({ "const": null, "nullable": true }), json!("null")];
    for keyword in ["anyOf", "allOf", "type"] {
        let Some(Value::Array(members)) = schema.get_mut(keyword) else { continue };
        let count = members.len();
        members.retain(|member| !nulls.contains(member));
        is_nullable |= members.len() < count;
        let plain_type = |member: &Value| member.as_object().filter(|it| it.len() == 1)?.get("type").cloned();
        let merged = match &members[..] {
            [Value::Object(only)] => only.clone(),
            [only] => Map::from_iter([(keyword.to_owned(), only.clone())]),
            _ => match members.iter().map(plain_type).collect::<Option<Value>>() {
                Some(types) if keyword == "anyOf" => Map::from_iter([("type".to_owned(), types)]),
                _ => continue,
            },
        };
        schema.remove(keyword);
        for (keyword, value) in merged {
            schema.entry(keyword).or_insert(value);
        }
    }
    if is_nullable {
        schema.insert("nullable".to_owned(), json!(true));
    }
    schema
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tool(schema: Value) -> Value {
        entry(&json!({ "name": "a", "inputSchema": schema }))
    }

    #[test]
    fn spellings_of_one_schema_are_alike() {
        let inline = json!({
            "title": "Args", "required": ["a", "b"], "additionalProperties": false,
            "properties": { "a": { "type": ["null", "string"] }, "b": { "type": "integer" } },
        });
        let referenced = json!({
            "required": ["b", "a"], "$defs": { "B": { "title": "B", "type": "integer" } },
            "properties": { "a": { "anyOf": [{ "type": "string" }, { "type": "null" }] }, "b": { "$ref": "#/$defs/B" } },
        });
        assert_eq!(tool(inline), tool(referenced));
    }

    #[test]
    fn a_property_named_like_a_keyword_counts() {
        assert_ne!(tool(json!({ "properties": { "title": {}, "b": {} } })), tool(json!({ "properties": { "b": {} } })));
    }

    #[test]
    fn a_recursive_schema_ends() {
        let schema = tool(json!({ "properties": { "next": { "$ref": "#" } } }));
        assert_eq!(schema["inputSchema"]["properties"]["next"]["properties"]["next"], json!({ "$ref": "#" }));
    }
}
