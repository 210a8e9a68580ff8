//! Tells a shell script that is an MCP server from the many that only try one with `curl`.

use std::sync::LazyLock;

use regex::Regex;

/// What a line branches on: the label of `"tools/list") list ;;`, or the right side of `[ "$method" = tools/list ]`.
static BRANCH: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?x-u) ^ \s* \(? ( [\w/"'*]+ (?: \s* \| \s* [\w/"'*]+ )* ) \s* [){]
        | \s (?: ==? | -eq ) \s+ ( [\w/"'*]+ )"#;
    Regex::new(pattern).expect("the pattern is fixed")
});

/// The key of a JSON-RPC result, in JSON, `jq` or PowerShell.
static RESULT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?-u)\bresult(?:\\*["']?\s*:|\s+=\s)"#).expect("the pattern is fixed"));

/// Whether the lines of a script that speaks MCP answer requests: one branches on a method, or writes a response.
pub fn serves<'t>(mut lines: impl Iterator<Item = &'t str>, speaks_mcp: impl Fn(&str) -> bool) -> bool {
    lines.any(|line| {
        let mut labels = BRANCH.captures_iter(line).filter_map(|found| found.get(1).or(found.get(2)));
        labels.any(|label| speaks_mcp(label.as_str()))
            || line.contains("jsonrpc") && RESULT.is_match(line) && !line.contains("grep")
    })
}
