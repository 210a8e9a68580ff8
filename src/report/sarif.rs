//! SARIF 2.1.0, as GitHub code scanning accepts it.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};

use super::escape::{self, sarif_message};
use super::repository::{Repository, resolved};
use super::tool::{TOOL_NAME, TOOL_VERSION};
use super::{groups, json, markdown, phrases};
use crate::catalog::{Catalog, Rule};
use crate::model::{Audit, Edit, Finding, Place, Severity};

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const SOURCE_ROOT: &str = "%SRCROOT%";
/// Not GitHub's `primaryLocationLineHash`: the upload action computes that, and warns of any other value.
const FINGERPRINT_KEY: &str = "mcpMigrationAudit/v1";

// GitHub rejects an upload that exceeds these.
const MAX_RESULTS: usize = 25_000;
const MAX_RELATED: usize = 10;
const MAX_DESCRIPTION: usize = 1024;

pub fn render(audit: &Audit, catalog: &Catalog) -> String {
    // GitHub ignores `suppressions`, so a baselined result would show as an open alert.
    let mut findings: Vec<_> = audit.findings.iter().filter(|finding| !finding.baselined).collect();
    let mut notices: Vec<_> =
        phrases::gaps(audit).map(|(label, gap)| format!("{} ({label}): {}", gap.path, gap.reason)).collect();
    if findings.len() > MAX_RESULTS {
        notices.push(format!("Only the {MAX_RESULTS} most severe of {} findings are listed", findings.len()));
        findings.sort_by_key(|finding| finding.severity);
        findings.truncate(MAX_RESULTS);
    }
    let root = Repository::of(audit).root;
    let notifications: Vec<_> =
        notices.iter().map(|notice| json!({ "level": "warning", "message": { "text": sentence(notice) } })).collect();
    json::document(&json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": TOOL_NAME,
                "version": TOOL_VERSION,
                "semanticVersion": TOOL_VERSION,
                "rules": catalog.rules.iter().map(|rule| descriptor(rule, &findings)).collect::<Vec<_>>(),
            } },
            // `false` would fail the whole upload for one skipped file.
            "invocations": [{ "executionSuccessful": true, "toolExecutionNotifications": notifications }],
            "originalUriBaseIds": { SOURCE_ROOT: { "description": { "text": "The root of the repository." } } },
            "columnKind": "utf16CodeUnits",
            "results": findings.iter().map(|finding| result(finding, catalog, &root)).collect::<Vec<_>>(),
        }],
    }))
}

fn descriptor(rule: &Rule, findings: &[&Finding]) -> Value {
    let explanation = rule.explanation.trim();
    let opening = explanation.split("\n\n").next().unwrap_or_default().replace('\n', " ").replace('`', "");
    let mut help = vec![explanation.to_owned()];
    // Only the fixes for the SDKs that were seen: a rule has one for every SDK.
    let own = findings.iter().filter(|finding| finding.rule == rule.id);
    let fixes: BTreeMap<_, _> = own.map(|found| (groups::fix_text(&found.suggestion), &found.suggestion)).collect();
    for fix in fixes.into_values() {
        let audience = if fix.audience.is_empty() { String::new() } else { format!(" ({})", fix.audience) };
        help.push(format!("**Fix{audience}:** {}", escape::markdown_prose(fix.summary.trim())));
        help.extend(markdown::examples(fix));
    }
    help.push(format!("[Specification]({})", rule.link));
    let step = rule.item.split('.').next().unwrap_or_default();
    json!({
        "id": rule.id,
        "shortDescription": { "text": clipped(&rule.title) },
        "fullDescription": { "text": clipped(&opening) },
        "helpUri": rule.link,
        "help": { "text": format!("{explanation}\n\nSpecification: {}", rule.link), "markdown": help.join("\n\n") },
        "defaultConfiguration": { "level": level(rule.severity) },
        "properties": {
            "tags": ["mcp", format!("step-{step}")],
            "precision": "high",
            "problem.severity": match rule.severity {
                Severity::Breaking => "error",
                Severity::Deprecated => "warning",
                Severity::Compat | Severity::Advice => "recommendation",
            },
        },
    })
}

fn result(finding: &Finding, catalog: &Catalog, root: &Path) -> Value {
    // The first sentence is the alert's title, where GitHub mangles code: the rule's title has none.
    let title = phrases::rule_title(catalog, &finding.rule);
    let summary = if phrases::needs_fix(finding.severity) { &finding.suggestion.summary } else { "" };
    let parts = [title, &finding.message, &phrases::consequence(finding), summary];
    let mut text: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).map(sentence).collect();
    let mut related_locations = Vec::new();
    for (id, related) in (1..).zip(finding.related.iter().take(MAX_RELATED)) {
        // GitHub shows a related location only where the message links to it.
        text.push(format!("Related: [{}]({id}).", sarif_message(related.label.trim_end_matches('.'))));
        related_locations.push(json!({
            "id": id,
            "physicalLocation": location(&related.place, root),
            "message": { "text": sentence(&related.label) },
        }));
    }
    let mut result = json!({
        "ruleId": finding.rule,
        "level": level(finding.severity),
        "message": { "text": text.join(" ") },
        "locations": [{ "physicalLocation": location(&finding.place, root) }],
        "partialFingerprints": { FINGERPRINT_KEY: finding.fingerprint },
        "properties": { "severity": finding.severity, "silent": finding.silent, "confidence": finding.confidence },
    });
    if let Some(index) = catalog.rules.iter().position(|rule| rule.id == finding.rule) {
        result["ruleIndex"] = index.into();
    }
    if !related_locations.is_empty() {
        result["relatedLocations"] = related_locations.into();
    }
    if !finding.edits.is_empty() {
        result["fixes"] = json!([fix(&finding.edits, root)]);
    }
    result
}

/// One fix, since the edits of a finding stand or fall together.
fn fix(edits: &[Edit], root: &Path) -> Value {
    let mut by_file = BTreeMap::<_, Vec<_>>::new();
    for Edit { place, replacement, .. } in edits {
        let (start, end) = place.utf16_columns;
        let region =
            json!({ "startLine": place.line, "startColumn": start, "endLine": place.end_line, "endColumn": end });
        let mut change = json!({ "deletedRegion": region });
        if !replacement.is_empty() {
            change["insertedContent"] = json!({ "text": replacement });
        }
        by_file.entry(&place.file).or_default().push(change);
    }
    let changes = by_file.into_iter().map(|(file, replacements)| {
        json!({ "artifactLocation": artifact(&resolved(file), root), "replacements": replacements })
    });
    json!({
        "description": { "text": format!("The change that {TOOL_NAME} fix makes.") },
        "artifactChanges": changes.collect::<Vec<_>>(),
    })
}

fn location(place: &Place, root: &Path) -> Value {
    let (start, mut end) = place.utf16_columns;
    if place.end_line > place.line {
        // A pull request shows an alert only if all of its lines are in the diff, so a region keeps to its first.
        let marked = place.excerpt.text.get(place.excerpt.highlight.clone()).unwrap_or_default();
        end = start + marked.encode_utf16().count();
    }
    json!({
        "artifactLocation": artifact(&resolved(&place.file), root),
        "region": { "startLine": place.line, "startColumn": start, "endLine": place.line, "endColumn": end },
    })
}

fn artifact(file: &Path, root: &Path) -> Value {
    let uri = |path: &Path| {
        let names = path.iter().map(|name| escape::uri_path(name.as_encoded_bytes()));
        names.collect::<Vec<_>>().join("/")
    };
    match file.strip_prefix(root) {
        Ok(relative) => json!({ "uri": uri(relative), "uriBaseId": SOURCE_ROOT }),
        // A relative URI may not climb out of its base.
        Err(_) => {
            let path = file.to_string_lossy();
            let path = path.trim_start_matches(r"\\?\").replace(std::path::MAIN_SEPARATOR, "/");
            json!({ "uri": format!("file:///{}", escape::uri_path(path.trim_start_matches('/').as_bytes())) })
        }
    }
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Breaking => "error",
        Severity::Deprecated => "warning",
        Severity::Compat | Severity::Advice => "note",
    }
}

fn sentence(text: &str) -> String {
    let text = sarif_message(text.trim());
    if text.ends_with('.') { text } else { text + "." }
}

fn clipped(text: &str) -> String {
    if text.chars().count() > MAX_DESCRIPTION {
        text.chars().take(MAX_DESCRIPTION - 1).chain(['…']).collect()
    } else {
        text.to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_are_relative_to_the_repository_or_else_absolute() {
        let uri = |file| artifact(Path::new(file), Path::new("/repo"));
        assert_eq!(uri("/repo/a b/[id].ts"), json!({ "uri": "a%20b/%5Bid%5D.ts", "uriBaseId": SOURCE_ROOT }));
        assert_eq!(uri("/other/a#.py"), json!({ "uri": "file:///other/a%23.py" }));
    }

    #[test]
    fn edits_are_one_fix_with_a_change_for_each_file() {
        let edit = |file: &str, replacement: &str| Edit {
            place: Place {
                path: file.into(),
                line: 2,
                column: 4,
                end_line: 3,
                end_column: 1,
                file: Path::new("/repo").join(file),
                bytes: 0..0,
                utf16_columns: (5, 1),
                excerpt: Default::default(),
            },
            replacement: replacement.into(),
            basis: Default::default(),
        };
        let fix = fix(&[edit("a.py", "{x}"), edit("b.py", "y"), edit("a.py", "")], Path::new("/repo"));
        let region = json!({ "startLine": 2, "startColumn": 5, "endLine": 3, "endColumn": 1 });
        assert_eq!(
            fix["artifactChanges"][0]["replacements"],
            json!([{ "deletedRegion": region, "insertedContent": { "text": "{x}" } }, { "deletedRegion": region }])
        );
        assert_eq!(fix["artifactChanges"][1]["artifactLocation"]["uri"], "b.py");
    }

    #[test]
    fn descriptions_fit_the_limit() {
        assert_eq!(clipped(&"é".repeat(2000)).chars().count(), MAX_DESCRIPTION);
    }
}
