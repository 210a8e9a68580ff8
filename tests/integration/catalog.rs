//! Loading `rules/`: what a contributor is told of a mistake, and the order of the rows.

use mcp_migration_audit::catalog::{Catalog, Condition, FILES, SdkTest};

/// The built-in catalog with one file added or replaced.
fn load_with(path: &'static str, text: String) -> Result<Catalog, String> {
    let mut files: Vec<_> = FILES.iter().copied().filter(|file| file.0 != path).collect();
    files.push((path, text.leak()));
    Catalog::load(&files)
}

fn with_model(rows: &str) -> Result<Catalog, String> {
    load_with(
        "sdks/tiny.toml",
        format!("id = 'tiny'\nlanguage = 'python'\n{rows}\n[[package]]\nname = 'tiny'\n[types]\napp = 'App()'\n"),
    )
}

/// `rules/ping.toml` with this as its only case.
fn with_case(case: &str) -> Result<Catalog, String> {
    let (_, rule) = FILES.iter().find(|file| file.0 == "ping.toml").unwrap();
    let (head, _) = rule.split_once("[[case]]").unwrap();
    load_with("ping.toml", format!("{head}[[case]]\n{case}\n"))
}

#[track_caller]
fn assert_refused(loaded: Result<Catalog, String>, place: &str, cause: &str) {
    let Err(fault) = loaded else { panic!("it loads, and should fail with {cause}") };
    assert!(fault.starts_with(place) && fault.contains(cause), "{fault}");
}

#[test]
fn a_sound_model_and_a_sound_case_load() {
    let catalog = with_model("[[sends]]\nmethod = 'ping'\nat = '$app.ping()'").unwrap();
    assert!(catalog.rows.iter().any(|row| row.label == "sdks/tiny.toml sends#1"));
    let catalog = with_case("fact = { sends = 'ping' }").unwrap();
    assert_eq!(catalog.rows.iter().filter(|row| row.rule() == Some("ping")).count(), 1);
}

#[test]
fn an_unknown_key_is_refused() {
    assert_refused(with_model("[[sends]]\nmethod = 'ping'\nat = 'f()'\nwen = []"), "sdks/tiny.toml sends#1", "`wen`");
    assert_refused(with_model("[[send]]\nmethod = 'ping'\nat = 'f()'"), "sdks/tiny.toml", "`send`");
    assert_refused(with_case("fact = { sends = 'ping' }\nsevere = true"), "ping.toml", "`severe`");
    assert_refused(with_case("fact = { sends = 'ping' }\nwhen = [{ usd = 'read' }]"), "ping.toml", "`usd`");
}

#[test]
fn an_unknown_method_is_refused() {
    let rows = "[[sends]]\nmethod = 'ping'\nat = 'f()'\n[[sends]]\nmethod = 'pong'\nat = 'g()'";
    assert_refused(with_model(rows), "sdks/tiny.toml sends#2", "`pong` is not in shared/methods.toml");
    assert_refused(with_case("fact = { handles = 'pong' }"), "ping.toml case#1", "`pong`");
}

#[test]
fn an_unknown_type_is_refused() {
    // Other SDKs have a `$session`, and this one extends none of them.
    let row = "[[sends]]\nmethod = 'ping'\nat = '$session.ping()'";
    assert_refused(with_model(row), "sdks/tiny.toml sends#1", "`$session` is not under `[types]`");
    assert!(with_model(&format!("extends = 'mcp'\n{row}")).is_ok());
    assert_refused(with_case("fact = { keyed-by = 'sesion-id' }"), "ping.toml case#1", "`$sesion-id`");
}

#[test]
fn an_unknown_mark_is_refused_with_the_nearest() {
    let hint = "; the nearest is `mcp-marker`";
    assert_refused(with_case("fact = { marks = 'mcp-markr' }"), "ping.toml case#1: no model yields", hint);
    assert_refused(
        with_model("[[marks]]\nname = 'mcp-markr'\nat = 'f()'"),
        "sdks/tiny.toml marks#1: nothing asks",
        hint,
    );
}

#[test]
fn an_unknown_feature_is_refused_with_the_nearest() {
    let hint = "`uses sesions`; the nearest is `sessions`";
    assert_refused(with_case("fact = { uses = 'sesions' }"), "ping.toml case#1", hint);
    assert_refused(with_model("[[uses]]\nfeature = 'sesions'\nat = 'f()'"), "sdks/tiny.toml uses#1", hint);
}

#[test]
fn an_unknown_rule_is_refused() {
    assert_refused(with_case("fact = { reaches = 'pong' }"), "ping.toml case#1", "`pong` is no rule's id");
}

#[test]
fn an_unknown_base_is_refused() {
    assert_refused(with_model("extends = 'huge'"), "the SDK `tiny`", "it extends `huge`");
}

#[test]
fn rows_that_ask_for_each_other_are_refused() {
    let rows = "[[marks]]\nname = 'hen'\nfact = { marks = 'egg' }\n[[marks]]\nname = 'egg'\nfact = { marks = 'hen' }";
    assert_refused(with_model(rows), "sdks/tiny.toml marks#1", "facts: sdks/tiny.toml marks#1, sdks/tiny.toml marks#2");
}

#[test]
fn an_access_path_in_a_case_is_refused() {
    assert_refused(with_case("at = 'ping()'"), "ping.toml case#1", "`at` belongs in a model");
}

#[test]
fn a_wildcard_in_an_argument_is_refused() {
    let row = "[[opens]]\ntransport = 'sse'\nat = 'App().arg[servers.*.transport]'";
    assert_refused(with_model(row), "sdks/tiny.toml opens#1", "no step of an argument can be `*`");
}

#[test]
fn a_row_runs_after_those_that_it_asks_for_wherever_they_are_written() {
    let rows = "[[marks]]\nname = 'second'\nfact = { marks = 'first' }\n\
                [[marks]]\nname = 'first'\nat = 'f()'\n\
                [[sends]]\nmethod = 'ping'\nat = 'g()'\nunless = [{ marks = 'second' }]";
    let catalog = with_model(rows).unwrap();
    let labels = catalog.order.iter().filter_map(|&(_, id)| catalog.rows[id].label.strip_prefix("sdks/tiny.toml "));
    assert_eq!(labels.collect::<Vec<_>>(), ["marks#2", "marks#1", "sends#1"]);
}

#[test]
fn every_built_in_row_runs_once_and_after_what_it_asks_for() {
    let catalog = Catalog::builtin();
    assert!(catalog.order.is_sorted_by_key(|&(stage, _)| stage));
    let mut has_run = vec![false; catalog.rows.len()];
    for &(_, id) in &catalog.order {
        let row = &catalog.rows[id];
        for fact in row.asks().flat_map(|fact| fact.inputs().into_iter().chain([fact])) {
            // A row that asks for its own fact sees only the rows before it.
            let seen = if row.yields.contains(&fact) { &catalog.rows[..id] } else { &catalog.rows[..] };
            for needed in seen.iter().filter(|other| other.yields.contains(&fact)) {
                assert!(has_run[needed.id], "{} runs before {}", row.label, needed.label);
            }
        }
        assert!(!has_run[id], "{} runs twice", row.label);
        has_run[id] = true;
    }
    assert!(!has_run.contains(&false));
}

#[test]
fn no_case_names_an_sdk() {
    for case in Catalog::builtin().rows.iter().filter(|row| row.rule().is_some()) {
        let names_package = case.conditions().any(|it| matches!(it, Condition::Sdk(SdkTest::Package(_))));
        assert!(case.at.is_empty() && !names_package, "{} names an SDK", case.label);
    }
}
