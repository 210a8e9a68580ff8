use mcp_migration_audit::project::*;

use super::sample::Sample;

fn empty_files(paths: &str) -> Sample {
    Sample::new(&paths.split_whitespace().map(|path| (path, "")).collect::<Vec<_>>())
}

/// A line for each package. `(test)` marks the scope, and `?` a file that was not asked for.
fn outline(sample: &Sample, project: &Project) -> Vec<String> {
    let line = |package: &Package| {
        let files = package.files.iter().map(|file| {
            let scope = if file.scope == Scope::Test { "(test)" } else { "" };
            format!(" {}{scope}{}", sample.relative(&file.path.shown), if file.requested { "" } else { "?" })
        });
        format!("{}:{}{}", package.language.id(), sample.relative(&package.root.shown), files.collect::<String>())
    };
    project.packages.iter().map(line).collect()
}

fn listed(sample: &Sample, paths: &[&str]) -> Vec<String> {
    outline(sample, &sample.discover(paths))
}

#[test]
fn files_go_to_the_nearest_manifest_of_their_language() {
    let sample =
        empty_files("package.json a.TS tool.py web/package.json web/b.jsx api/requirements/base.txt api/cli/setup.py");
    assert_eq!(
        listed(&sample, &[""]),
        ["typescript: a.TS", "python: tool.py", "python:api api/cli/setup.py", "typescript:web web/b.jsx"]
    );
}

#[test]
fn dependencies_and_output_are_left_out_but_not_source_of_the_same_name() {
    let sample = empty_files(
        "package.json node_modules/a/a.js dist/a.js build/a.js .next/a.js vendor/a.js a.d.ts a.min.js ignored/a.js \
         anything/pyvenv.cfg anything/bin/a.py target/a.rs build.rs \
         src/build/a.ts lib/a.js lib/out/a.js .github/a.js coverage/__init__.py",
    );
    sample.write(".gitignore", "ignored/\n");
    assert_eq!(
        listed(&sample, &[""]),
        [
            "typescript: .github/a.js lib/a.js lib/out/a.js src/build/a.ts",
            "python: coverage/__init__.py",
            "rust: build.rs"
        ]
    );
}

#[test]
fn tests_are_known_by_folder_and_by_name() {
    let sample =
        empty_files("a.spec.ts api-spec.ts docs/a.ts src/docs/a.ts src/examples/a.ts latest.py test_a.py src/tests.rs");
    assert_eq!(
        listed(&sample, &[""]),
        [
            "typescript: a.spec.ts(test) api-spec.ts docs/a.ts(test) src/docs/a.ts src/examples/a.ts(test)",
            "python: latest.py test_a.py(test)",
            "rust: src/tests.rs(test)"
        ]
    );
}

#[test]
fn what_is_asked_for_is_audited_whatever_it_is_called() {
    let sample = empty_files("tests/fixtures/a.py build/b.py test_c.py downloads/d/e.rs");
    sample.write(".gitignore", "downloads/**\n");
    assert_eq!(
        listed(&sample, &["", "tests/fixtures", "build", "test_c.py"]),
        ["python: test_c.py tests/fixtures/a.py", "python:build build/b.py"]
    );
    assert_eq!(listed(&sample, &["downloads/d"]), ["rust:downloads/d downloads/d/e.rs"]);
}

#[test]
fn a_part_brings_in_its_package_and_no_other() {
    let sample = empty_files("package.json src/a.ts src/b.ts tests/c.ts other/package.json other/d.ts e.py f.py");
    assert_eq!(listed(&sample, &["src/a.ts"]), ["typescript: src/a.ts src/b.ts? tests/c.ts(test)?"]);
    assert_eq!(listed(&sample, &["e.py"]), ["python: e.py"]);
    assert_eq!(listed(&sample, &["other/package.json"]), ["typescript:other other/d.ts?"]);
    assert!(!sample.discover(&["src"]).packages[0].manifest_requested);
}

#[test]
fn nothing_above_the_repository_counts() {
    let sample = empty_files("package.json a.ts repo/.git/HEAD repo/src/b.ts repo/src/c.js");
    sample.write(".gitignore", "*.ts\n");
    let project = sample.discover(&["repo/src"]);
    assert_eq!(outline(&sample, &project), ["typescript:repo/src repo/src/b.ts repo/src/c.js"]);
    assert_eq!(project.packages[0].repository, sample.root.join("repo"));
}

#[test]
fn excludes_are_relative_to_their_folder() {
    let sample = empty_files("app/old/a.py app/new/old/b.py app/c.gen.py d.gen.py");
    let excludes = vec![Exclude { folder: sample.root.join("app"), globs: vec!["/old".into(), "*.gen.py".into()] }];
    let walk = Walk { paths: vec![sample.root.clone(), sample.root.join("app/old/a.py")], excludes };
    assert_eq!(outline(&sample, &discover(&walk).unwrap()), ["python: app/new/old/b.py d.gen.py"]);
}

#[test]
fn a_missing_path_is_named() {
    let error = discover(&Walk { paths: vec!["no/such/folder".into()], ..Walk::default() }).unwrap_err();
    assert_eq!(error.to_string(), "no/such/folder does not exist");
}

#[test]
#[cfg(target_os = "linux")]
fn oddities_of_the_file_system_are_named() {
    use std::os::unix::{ffi::OsStrExt, fs::symlink};

    let sample = empty_files("app/a.py outside/b.py");
    let app = sample.root.join("app");
    for (target, link) in [
        (".", "loop"),
        ("gone", "dangling.py"),
        ("self.py", "self.py"),
        ("a.py", "twin.py"),
        ("../outside", "away"),
        ("../outside/b.py", "b.py"),
    ] {
        symlink(target, app.join(link)).unwrap();
    }
    assert!(std::process::Command::new("mkfifo").arg(app.join("pipe.py")).status().unwrap().success());
    std::fs::write(app.join(std::ffi::OsStr::from_bytes(b"z\xff.py")), "").unwrap();

    let project = sample.discover(&["app"]);
    assert_eq!(outline(&sample, &project), ["python:app app/a.py app/b.py"]);
    let expected = [
        ("app/away", "outside the audited paths"),
        ("app/dangling.py", "leads nowhere"),
        ("app/loop", "loops back"),
        ("app/pipe.py", "not a regular file"),
        ("app/self.py", "leads nowhere"),
        ("app/z\u{fffd}.py", "not valid UTF-8"),
    ];
    assert_eq!(project.skipped.len(), expected.len());
    for (skipped, (path, cause)) in project.skipped.iter().zip(expected) {
        assert!(sample.relative(&skipped.path) == path && skipped.reason.contains(cause), "{skipped:?}");
    }
}

#[test]
fn other_languages_and_deployment_files_are_listed() {
    let sample =
        empty_files("go.mod a/A.csproj nginx.conf k8s/a.yaml traefik.toml ruff.toml pnpm-lock.yaml tests/b.yaml");
    let project = sample.discover(&[""]);
    let foreign: Vec<_> =
        project.foreign_manifests.iter().map(|file| (sample.relative(&file.path.shown), file.what)).collect();
    assert_eq!(foreign, [("a/A.csproj", "C#"), ("go.mod", "Go")]);
    let deployment: Vec<_> = project.deployment_files.iter().map(|file| sample.relative(&file.shown)).collect();
    assert_eq!(deployment, ["k8s/a.yaml", "nginx.conf", "traefik.toml"]);
}

#[test]
fn manifests_give_names_entries_and_aliases() {
    let sample = Sample::new(&[
        (
            "package.json",
            r#"{"name": "@a/b", "main": "./m.js", "exports": {".": {"import": "./e.js"}, "./x": "./x.js"}}"#,
        ),
        ("tsconfig.json", r#"{"compilerOptions": {"baseUrl": "src", /* c */ "paths": {"@/*": ["../lib/*"],}}}"#),
        ("Cargo.toml", "package.name = 'a-b'\nlib.path = 'l.rs'"),
        ("setup.py", "from setuptools import setup\nsetup(name='shop')"),
        ("a.ts", ""),
        ("l.rs", ""),
    ]);
    let project = sample.discover(&[""]);
    let [npm, python, cargo] = &project.packages[..] else { panic!() };
    assert_eq!([&npm.name, &python.name, &cargo.name], ["@a/b", "shop", "a-b"]);
    assert_eq!(npm.entry, [sample.root.join("e.js"), sample.root.join("m.js")]);
    assert_eq!(npm.aliases, [("@/".to_owned(), sample.root.join("lib")), (String::new(), sample.root.join("src"))]);
    assert_eq!((cargo.import_name.as_deref(), &cargo.entry), (Some("a_b"), &vec![sample.root.join("l.rs")]));
}

#[test]
fn aliases_are_inherited_from_the_last_configuration_that_has_them() {
    let sample = Sample::new(&[
        ("app/package.json", "{}"),
        ("app/a.ts", ""),
        ("app/tsconfig.json", r#"{"extends": ["@tsconfig/node22", "../first.json", "../tsconfig.base"]}"#),
        ("first.json", r#"{"extends": "./app/tsconfig.json", "compilerOptions": {"paths": {"@/*": ["old/*"]}}}"#),
        (
            "tsconfig.base.json",
            r#"{"compilerOptions": {"paths": {"@lib/*": ["lib/*"], "@/*": ["${configDir}/src/*"]}}}"#,
        ),
    ]);
    let project = sample.discover(&["app"]);
    let expected = [("@lib/".to_owned(), sample.root.join("lib")), ("@/".to_owned(), sample.root.join("app/src"))];
    assert_eq!(project.packages[0].aliases, expected);
}
