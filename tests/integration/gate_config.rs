//! The configuration file and the flags that win over it, through the real binary.

use crate::common::{Sandbox, findings, report, run};
use serde_json::Value;

const CONFIG: &str = "mcp-migration-audit.toml";
const SERVER: &str = r#"import { Server } from "@modelcontextprotocol/sdk/server/index.js";
const server = new Server({ name: "shop", version: "1" });
await server.elicitInput({ message: "Pay?" });
await server.listRoots();
"#;

fn shop(config: &str) -> Sandbox {
    Sandbox::new(&[(CONFIG, config), ("package.json", "{}"), ("src/a.ts", SERVER), ("old/b.ts", SERVER)])
}

fn found(shop: &Sandbox, arguments: &[&str]) -> Vec<String> {
    let all = findings(&report(shop.path(), arguments));
    all.into_iter().filter(|finding| !finding.contains(" sdk-")).collect()
}

fn item(report: &Value, package: usize, id: &str) -> String {
    let item = report["packages"][package]["checklist"].as_array().unwrap().iter().find(|it| it["id"] == id).unwrap();
    format!("{}: {}", item["status"].as_str().unwrap(), item["reason"].as_str().unwrap())
}

#[test]
fn it_is_found_upward_and_its_paths_start_at_its_folder() {
    let shop = shop("exclude = ['/old']\nfail-on = 'never'\n[rules]\nroots = 'off'");
    assert_eq!(found(&shop, &[]), ["src/a.ts:3 elicitation"]);
    let inside = shop.path().join("src");
    assert_eq!(run(&inside, &["check"]).status, 0);
    assert_eq!(run(&inside, &["check", "--fail-on", "breaking"]).status, 1);
    assert!(findings(&report(&inside, &[".."])).iter().all(|finding| !finding.contains("old/")));
    shop.write("ci/other.toml", "[rules]\nelicitation = 'off'");
    assert_eq!(found(&shop, &["--config", "ci/other.toml"]), ["old/b.ts:4 roots", "src/a.ts:4 roots"]);
}

#[test]
fn overrides_go_by_path_and_flags_win() {
    let shop = shop(
        "[rules]\nroots = 'off'\n[[overrides]]\npaths = ['old']\nrules = { roots = 'advice', elicitation = 'off' }",
    );
    assert_eq!(found(&shop, &[]), ["old/b.ts:4 roots", "src/a.ts:3 elicitation"]);
    assert_eq!(found(&shop, &["--select", "roots"]), ["old/b.ts:4 roots", "src/a.ts:4 roots"]);
    assert_eq!(found(&shop, &["--select", "2", "--ignore", "2.2", "--exclude", "./src"]), ["old/b.ts:3 elicitation"]);
    assert_eq!(report(shop.path(), &["--select", "roots"])["findings"][0]["severity"], "advice");
}

#[test]
fn min_confidence_leaves_out_guesses() {
    let shop = shop("min-confidence = 'high'");
    shop.write("src/c.ts", "export const ask = (peer) => peer.elicitInput({});");
    let guess = "src/c.ts:1 elicitation".to_owned();
    assert!(!found(&shop, &[]).contains(&guess));
    assert!(found(&shop, &["--min-confidence", "medium"]).contains(&guess));
}

#[test]
fn only_manual_items_are_confirmed_and_none_is_cleared_by_a_filter() {
    let sign_off = |id| format!("[[sign-offs]]\nitem = '{id}'\nnote = 'Done.'\n");
    let report = report(shop(&(sign_off("5.3") + &sign_off("2.3"))).path(), &["--ignore", "roots,ping"]);
    assert_eq!(item(&report, 0, "5.3"), "confirmed: Done.");
    assert!(item(&report, 0, "2.3").starts_with("action"));
    assert!(item(&report, 0, "2.2").starts_with("manual: 2 findings are left out"));
    assert!(item(&report, 0, "3.4").starts_with("manual: Turned off: `ping`."));
}

#[test]
fn a_package_without_mcp_source_has_only_those_rules_off_that_were_turned_off() {
    let project = Sandbox::new(&[("requirements.txt", "mcp==1.20.0"), ("a.py", "")]);
    let report = report(project.path(), &["--ignore", "ping"]);
    assert!(item(&report, 0, "3.4").starts_with("manual: Turned off: `ping`."));
    assert!(!item(&report, 0, "2.1").contains("Turned off"));
}

#[test]
fn each_audited_path_has_its_own_configuration() {
    let config = "fail-on = 'never'\n[[sign-offs]]\nitem = '5.3'\nnote = 'Done.'";
    let fleet = Sandbox::new(&[("a/mcp-migration-audit.toml", config), ("a/a.ts", SERVER), ("b/b.ts", SERVER)]);
    let report = report(fleet.path(), &["a", "b", "--fail-on", "never"]);
    assert!(item(&report, 0, "5.3").starts_with("confirmed") && item(&report, 1, "5.3").starts_with("manual"));
    let done = run(fleet.path(), &["check", "a", "b"]);
    assert!(done.status == 2 && done.stderr.contains("--fail-on"), "{}", done.stderr);
}

#[test]
fn a_sign_off_may_name_its_packages() {
    let config = "[[sign-offs]]\nitem = '5.3'\nnote = 'Done.'\npaths = ['old']";
    let shop = shop(config);
    shop.write("old/package.json", "{}");
    let report = report(shop.path(), &[]);
    assert!(item(&report, 0, "5.3").starts_with("manual") && item(&report, 1, "5.3").starts_with("confirmed"));
}

#[test]
fn a_mistake_is_exit_2_with_its_place_and_the_nearest_name() {
    for (config, place, hint) in [
        ("\nfail_on = 'never'", ":2:1:", "nearest is `fail-on`"),
        ("fail-on = 'braking'", ":1:11:", "nearest is `breaking`"),
        ("[rules]\nsmapling = 'off'", ":2:1:", "nearest is `sampling`"),
        ("[rules]\nping = 'of'", ":2:8:", "nearest is `off`"),
        ("[[overrides]]\npath = []", ":2:1:", "nearest is `paths`"),
        ("[[sign-offs]]\nitem = '5.33'\nnote = 'x'", ":2:8:", "nearest is `5.3`"),
        ("[[sign-offs]]\nitem = '5.3'\nnote = ' '", ":3:8:", "note is empty"),
        ("exclude = ['a{']", ":1:12:", ".gitignore"),
        ("exclude = ['./a']", ":1:12:", "matches nothing"),
        ("exclude = [", ":1:", "Correct it"),
    ] {
        let done = run(shop(config).path(), &["check"]);
        let is_helpful = done.stderr.contains(&format!("{CONFIG}{place}")) && done.stderr.contains(hint);
        assert!(done.status == 2 && is_helpful, "{config}: {}", done.stderr);
    }
    for (flag, value, hint) in
        [("--select", "root", "`roots`"), ("--ignore", "9.9", "--ignore"), ("--config", "no", "no:")]
    {
        let done = run(shop("").path(), &["check", flag, value]);
        assert!(done.status == 2 && done.stderr.contains(hint), "{}", done.stderr);
    }
}

#[test]
fn strict_fails_on_a_skipped_file_and_still_reports() {
    let shop = shop("fail-on = 'never'");
    shop.write("src/binary.ts", [0; 64]);
    assert_eq!(run(shop.path(), &["check"]).status, 0);
    assert_eq!(run(shop.path(), &["check", "--strict"]).status, 2);
    assert_eq!(report(shop.path(), &["--strict"])["skipped"][0]["path"], "src/binary.ts");
}
