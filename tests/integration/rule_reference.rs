//! Keeps `docs/rules.md` equal to what the rule files say.

use std::fmt::Write;
use std::{env, fs};

use mcp_migration_audit::catalog::{Catalog, Rule};

fn section(page: &mut String, rule: &Rule) -> std::fmt::Result {
    writeln!(page, "\n## {}\n\n{}. Item {}, usually {}.\n", rule.id, rule.title, rule.item, rule.severity.id())?;
    writeln!(page, "{}\n\n[Specification]({})", rule.explanation.trim(), rule.link)?;
    for suggestion in rule.suggestions() {
        writeln!(page, "\n<details><summary>{}</summary>\n\n{}", suggestion.audience, suggestion.summary)?;
        let examples = [("Before", &suggestion.before), ("After", &suggestion.after)];
        for (label, code) in examples.into_iter().filter(|(_, code)| !code.is_empty()) {
            writeln!(page, "\n{label}:\n\n```{}\n{code}\n```", suggestion.fence)?;
        }
        writeln!(page, "\n</details>")?;
    }
    Ok(())
}

#[test]
fn the_rule_reference_is_current() -> std::fmt::Result {
    let rules = &Catalog::builtin().rules;
    let mut page = String::from("# Rules\n\nGenerated from `rules/` by `UPDATE_DOCS=1 cargo test rule_reference`.\n\n");
    page.push_str("| Item | Rule | Usually | Finding |\n| --- | --- | --- | --- |\n");
    for Rule { id, item, title, severity, .. } in rules {
        writeln!(page, "| {item} | [`{id}`](#{id}) | {} | {title} |", severity.id())?;
    }
    rules.iter().try_for_each(|rule| section(&mut page, rule))?;
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/rules.md");
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(path, &page).unwrap();
    }
    let is_current = fs::read_to_string(path).is_ok_and(|saved| saved.replace("\r\n", "\n") == page);
    assert!(is_current, "docs/rules.md is out of date: run UPDATE_DOCS=1 cargo test rule_reference");
    Ok(())
}
