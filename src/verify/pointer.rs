//! JSON pointers (RFC 6901), beyond what `serde_json` does with them.

use serde_json::Value;

pub fn child(pointer: &str, key: &str) -> String {
    format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1"))
}

/// Removes a member of an object, if it is there.
pub fn remove(value: &mut Value, pointer: &str) {
    if let Some((parent, key)) = pointer.rsplit_once('/')
        && let Some(Value::Object(members)) = value.pointer_mut(parent)
    {
        members.remove(&key.replace("~1", "/").replace("~0", "~"));
    }
}

/// Whether `pointer` is `outer` or lies within it.
pub fn is_within(pointer: &str, outer: &str) -> bool {
    pointer.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// The object or array that a string spells. Many tools return their JSON as text.
pub fn embedded(value: &Value) -> Option<Value> {
    serde_json::from_str(value.as_str()?).ok().filter(|inner: &Value| inner.is_object() || inner.is_array())
}

/// As `Value::pointer`, and also into JSON text: `/content/0/text/id` finds 7 in `{"content":[{"text":"{\"id\":7}"}]}`.
pub fn find(value: &Value, pointer: &str) -> Option<Value> {
    if let Some(found) = value.pointer(pointer) {
        return Some(found.clone());
    }
    pointer.match_indices('/').find_map(|(at, _)| find(&embedded(value.pointer(&pointer[..at])?)?, &pointer[at..]))
}

/// A string as it is, and any other value as JSON.
pub fn as_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
