//! Caps an open Python requirement below the version that the code does not run on.

use pep440_rs::{Operator, VersionSpecifier};

use super::edited::Edited;
use crate::audit::analysis::Analysis;
use crate::audit::sdks::UsedSdk;
use crate::catalog::{EditSpec, Fact, Outcome, Row};
use crate::model::Edit;
use crate::model::Generation;
use crate::project::{self, Language, Location};
use crate::syntax::rewrite::Splice;

pub fn cap(case: &'static Row, sdk: &UsedSdk, analysis: &Analysis) -> Option<Edit> {
    let Some(EditSpec::CapBelow(bounds)) = Outcome::of(case).edit() else { return None };
    let (bound, dependency) = (bounds.get(&sdk.package.name)?, sdk.dependency?);
    let Location { file, range } = dependency.requirement.as_ref()?;
    // uv locks a script in a file beside it.
    let is_locked = dependency.has_lockfile || file.absolute.with_added_extension("lock").exists();
    // Code that is half migrated, or another SDK, needs the very version that the cap would keep out.
    let needs_next = analysis.own_hits(Fact::MODERN_SYMBOL).any(|hit| hit.package == Some(sdk.id))
        || analysis.sdks.imported.iter().any(|other| other.generation == Generation::Modern);
    if is_locked || needs_next || !dependency.admits_below(bound)? {
        return None;
    }
    let text = project::read_text(file).ok()?;
    let declared = text.get(range.clone()).filter(|&found| Some(found) == dependency.declared.as_deref())?;
    let splice = Splice { bytes: range.clone(), text: capped(declared, bound)? };
    let language = file.absolute.extension().is_some_and(|it| it == "py").then_some(Language::Python);
    Some(Edited::new(file, &text, language).edit(splice))
}

/// The range with `<bound` in place of any upper bound. `None` unless it is PEP 440, or Poetry's `*`.
fn capped(range: &str, bound: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in range.split(',').map(str::trim).filter(|part| !matches!(*part, "" | "*")) {
        let specifier: VersionSpecifier = part.parse().ok()?;
        let is_upper = matches!(specifier.operator(), Operator::LessThan | Operator::LessThanEqual);
        parts.extend((!is_upper).then_some(part));
    }
    let is_spaced = parts.iter().any(|part| part.contains(' '));
    let upper = format!("<{}{bound}", if is_spaced { " " } else { "" });
    parts.push(&upper);
    Some(parts.join(if is_spaced || range.contains(", ") { ", " } else { "," }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_the_style_of_a_range() {
        for (range, wanted) in [
            ("", "<2"),
            ("*", "<2"),
            (">=1.9", ">=1.9,<2"),
            (">= 1.9", ">= 1.9, < 2"),
            (">=1.9, !=1.10, <3", ">=1.9, !=1.10, <2"),
        ] {
            assert_eq!(capped(range, "2").as_deref(), Some(wanted));
        }
        assert_eq!(capped("^1.9 || ^2", "2"), None);
    }
}
