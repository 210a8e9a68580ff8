//! How npm and Python spell a package and its source, in manifests and lockfiles alike.

use super::dependency::Source;

/// The form in which Python names compare equal: `Fast_MCP` is `fast-mcp`.
pub fn normalise(name: &str) -> String {
    name.parse::<pep508_rs::PackageName>().map_or_else(|_| name.to_owned(), |name| name.to_string())
}

/// The name that a Python requirement begins with: `mcp` in `mcp[cli]>=1`.
pub fn name_in(requirement: &str) -> &str {
    let end = requirement.find(|c: char| !c.is_ascii_alphanumeric() && !"._-".contains(c));
    &requirement[..end.unwrap_or(requirement.len())]
}

/// Splits npm's `@scope/name@rest` into `@scope/name` and `rest`.
pub fn split_name(text: &str) -> (&str, &str) {
    match text.match_indices('@').find(|(at, _)| *at > 0) {
        Some((at, _)) => (&text[..at], &text[at + 1..]),
        None => text.split_at(text.len()),
    }
}

/// `^1.2.0` is from the registry, `workspace:*` a path, and `github:a/b` or `a/b` a repository.
pub fn npm_source(specifier: &str) -> Source {
    let starts_with_any = |prefixes: &[&str]| prefixes.iter().any(|prefix| specifier.starts_with(prefix));
    if starts_with_any(&["workspace:", "file:", "link:", "portal:", ".", "/", "~/"]) {
        Source::Path
    } else if specifier.contains('/') && !starts_with_any(&["patch:", "npm:", "catalog:"]) {
        Source::Git
    } else {
        Source::Registry
    }
}
