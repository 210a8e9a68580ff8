//! Reads the calls that import a module by a literal name, for both the skim and the lowering.

use std::sync::LazyLock;

use regex::Regex;

pub const FUNCTIONS: [&str; 2] = ["import_module", "__import__"];

static ARGUMENTS: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?x-u) ^ \s* \( \s* (?: name \s* = \s* )? ["'] ([\w.]+) ["'] \s*
        (?: \) | , \s* (?: package \s* = \s* )? (?: ["'] ([\w.]+) ["'] )? )"#;
    Regex::new(pattern).expect("the pattern is fixed")
});

/// The specifier for the text after one of [`FUNCTIONS`]: `a.b` for `("a.b")` and for `(".b", "a")`. With a computed
/// package, as in `(".b", __package__)`, it stays relative.
pub fn specifier(arguments: &str) -> Option<String> {
    let found = ARGUMENTS.captures(arguments)?;
    let name = &found[1];
    let inner = name.trim_start_matches('.');
    let (Some(package), Some(climb)) = (found.get(2), (name.len() - inner.len()).checked_sub(1)) else {
        return Some(name.to_owned());
    };
    let base = package.as_str().rsplitn(climb + 1, '.').last()?;
    Some(format!("{base}.{inner}").trim_end_matches('.').to_owned())
}
