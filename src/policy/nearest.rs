//! Finds the name that a mistyped one was meant to be.

/// How many characters of what was typed are compared. No name is longer.
const MAX_TYPED: usize = 64;

/// The name most like what was typed. One that contains it wins, as `resource-subscribe` for `subscribe`.
pub fn nearest<'a>(typed: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed[..typed.floor_char_boundary(MAX_TYPED)].to_lowercase();
    let likeness = |name: &str| {
        f64::from(name.contains(&typed)) + strsim::sorensen_dice(&typed, name) + strsim::jaro(&typed, name)
    };
    names.max_by(|one, other| likeness(one).total_cmp(&likeness(other)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_name_that_was_meant() {
        let names = ["sampling", "ping", "session-id", "session-state", "resource-subscribe", "logging-set-level"];
        for (typed, meant) in [
            ("smapling", "sampling"),
            ("subscribe", "resource-subscribe"),
            ("Mcp-Session-Id", "session-id"),
            ("logging/setLevel", "logging-set-level"),
        ] {
            assert_eq!(nearest(typed, names.into_iter()), Some(meant));
        }
    }
}
