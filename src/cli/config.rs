//! Finds, reads and checks `mcp-migration-audit.toml`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use ignore::gitignore::GitignoreBuilder;
use serde::Deserialize;
use toml::Spanned;

use super::error::Error;
use super::outcome::FailOn;
use crate::catalog::Catalog;
use crate::model::{Confidence, Fault};
use crate::policy::{Level, Paths, Settings, SignOff, nearest};
use crate::project::{self, Exclude, FilePath};

const FILE_NAME: &str = "mcp-migration-audit.toml";

#[derive(Debug)]
pub struct Config {
    pub exclude: Exclude,
    pub include_tests: bool,
    pub settings: Settings,
    pub gate: GateConfig,
}

/// What a configuration says about passing and failing.
#[derive(Debug, Default)]
pub struct GateConfig {
    pub fail_on: Option<FailOn>,
    pub baseline: Option<PathBuf>,
    pub strict: bool,
    pub fail_on_gaps: bool,
}

type Rules = BTreeMap<Spanned<String>, Level>;
type Patterns = Vec<Spanned<String>>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Written {
    exclude: Patterns,
    include_tests: bool,
    min_confidence: Option<Confidence>,
    fail_on: Option<FailOn>,
    strict: bool,
    fail_on_gaps: bool,
    baseline: Option<PathBuf>,
    rules: Rules,
    overrides: Vec<WrittenOverride>,
    sign_offs: Vec<WrittenSignOff>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `paths` and `rules`")]
struct WrittenOverride {
    paths: Patterns,
    rules: Rules,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `item` and `note`")]
struct WrittenSignOff {
    item: Spanned<String>,
    note: Spanned<String>,
    paths: Option<Patterns>,
}

/// The nearest configuration in or above a path, up to the root of its repository.
pub fn find(path: &Path) -> Option<PathBuf> {
    for folder in path.canonicalize().ok()?.ancestors() {
        let file = folder.join(FILE_NAME);
        if file.symlink_metadata().is_ok() {
            return Some(file);
        }
        if folder.join(".git").exists() {
            break;
        }
    }
    None
}

/// A file that need not exist, in a folder that must.
pub fn locate(path: &Path) -> std::io::Result<FilePath> {
    let folder = Path::new(".").join(path.parent().unwrap_or(path)).canonicalize()?;
    let working = Path::new(".").canonicalize()?;
    let shown = path.strip_prefix(working).unwrap_or(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    Ok(FilePath { shown, absolute: folder.join(path.file_name().unwrap_or_default()) })
}

/// A file that a flag names, with its text.
pub fn read(path: &Path) -> Result<(FilePath, String), Error> {
    let unreadable = |place, cause| Error::Config { place, message: format!("{cause}. Check the path and the file.") };
    let file =
        locate(path).map_err(|cause| unreadable(path.display().to_string(), format!("cannot be read: {cause}")))?;
    let text = project::read_text(&file).map_err(|cause| unreadable(file.shown.clone(), cause))?;
    Ok((file, text))
}

/// The error for a mistake in such a file.
pub fn mistake(file: &FilePath, text: &str, Fault(offset, message): Fault) -> Error {
    let before = &text[..text.floor_char_boundary(offset)];
    let line = before.matches('\n').count() + 1;
    let column = before.chars().rev().take_while(|&letter| letter != '\n').count() + 1;
    Error::Config { place: format!("{}:{line}:{column}", file.shown), message }
}

pub fn load(path: &Path) -> Result<Config, Error> {
    let (file, text) = read(path)?;
    parse(&text, file.absolute.parent().unwrap_or(&file.absolute)).map_err(|fault| mistake(&file, &text, fault))
}

fn parse(text: &str, folder: &Path) -> Result<Config, Fault> {
    let written: Written = toml::from_str(text)
        .map_err(|error| Fault(error.span().unwrap_or_default().start, explain(error.message())))?;
    // Compiled here only so that a bad pattern is reported with its place.
    compile(&written.exclude, folder)?;
    let mut levels = vec![(Paths(None), check_rules(written.rules)?)];
    for WrittenOverride { paths, rules } in written.overrides {
        levels.push((compile(&paths, folder)?, check_rules(rules)?));
    }
    let sign_offs = written.sign_offs.into_iter().map(|it| check_sign_off(it, folder)).collect::<Result<_, _>>()?;
    let globs = written.exclude.into_iter().map(Spanned::into_inner).collect();
    let baseline = written.baseline.map(|path| folder.join(path));
    Ok(Config {
        exclude: Exclude { folder: folder.to_owned(), globs },
        include_tests: written.include_tests,
        settings: Settings { folder: folder.to_owned(), min_confidence: written.min_confidence, levels, sign_offs },
        gate: GateConfig {
            fail_on: written.fail_on,
            baseline,
            strict: written.strict,
            fail_on_gaps: written.fail_on_gaps,
        },
    })
}

/// Adds the nearest name to serde's "unknown field `a`, expected one of `b`, `c`".
fn explain(message: &str) -> String {
    let reworded = || {
        let (kind, rest) = message.strip_prefix("unknown ")?.split_once(" `")?;
        let (typed, expected) = rest.rsplit_once("`, expected ")?;
        let names: Vec<_> = expected.split('`').skip(1).step_by(2).collect();
        let (noun, meant) = (if kind == "field" { "key" } else { "value" }, nearest(typed, names.iter().copied())?);
        Some(format!("unknown {noun} `{typed}`. The nearest is `{meant}`; the choices are {}.", names.join(", ")))
    };
    reworded().unwrap_or_else(|| format!("{}. Correct it; docs/configuration.md has an example.", message.trim_end()))
}

fn compile(patterns: &Patterns, folder: &Path) -> Result<Paths, Fault> {
    let invalid = |at, cause| Fault(at, format!("{cause}. Write patterns as in a .gitignore file."));
    let mut builder = GitignoreBuilder::new(folder);
    for pattern in patterns {
        let at = pattern.span().start;
        if pattern.get_ref().starts_with("./") || pattern.get_ref().starts_with("../") {
            return Err(Fault(
                at,
                "a pattern with `./` or `../` matches nothing. `/` is this file's folder.".to_owned(),
            ));
        }
        builder.add_line(None, pattern.get_ref()).map_err(|cause| invalid(at, cause))?;
    }
    builder.build().map(|patterns| Paths(Some(patterns))).map_err(|cause| invalid(0, cause))
}

fn check_rules(rules: Rules) -> Result<BTreeMap<String, Level>, Fault> {
    let catalog = Catalog::builtin();
    let check = |(id, level): (Spanned<String>, Level)| match catalog.rule(id.get_ref()) {
        Some(_) => Ok((id.into_inner(), level)),
        None => Err(Fault(id.span().start, Error::unknown_rule(id.get_ref(), catalog).to_string())),
    };
    rules.into_iter().map(check).collect()
}

fn check_sign_off(WrittenSignOff { item, note, paths }: WrittenSignOff, folder: &Path) -> Result<SignOff, Fault> {
    let (catalog, id) = (Catalog::builtin(), item.get_ref());
    if !catalog.items.iter().any(|spec| spec.id == *id) {
        let meant = catalog.rule(id).map(|rule| &*rule.item);
        let meant = meant.or_else(|| nearest(id, catalog.items.iter().map(|spec| &*spec.id))).unwrap_or_default();
        return Err(Fault(item.span().start, format!("there is no checklist item `{id}`. The nearest is `{meant}`.")));
    }
    if note.get_ref().trim().is_empty() {
        return Err(Fault(note.span().start, "the note is empty. Say what was checked, by whom and when.".to_owned()));
    }
    let paths = paths.map_or(Ok(Paths(None)), |patterns| compile(&patterns, folder))?;
    Ok(SignOff { item: item.into_inner(), note: note.get_ref().trim().to_owned(), paths })
}
