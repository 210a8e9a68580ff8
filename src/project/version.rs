//! Compares versions and ranges by each ecosystem's rules.
//!
//! A prerelease counts as the release that it leads to, since `2.0.0-beta.5` already has the API of 2.0.0. It is
//! compared as a prerelease only with another one.

use std::str::FromStr;

use pep440_rs::{Operator, VersionSpecifiers};

use crate::model::Language;

/// Which sides of a boundary version a range reaches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Reach {
    pub below: bool,
    pub at_least: bool,
}

pub fn reach(language: Language, range: &str, boundary: &str) -> Option<Reach> {
    match language {
        Language::TypeScript => reach_of::<Npm>(range, boundary),
        Language::Python => reach_of::<Python>(range, boundary),
        Language::Rust => reach_of::<Cargo>(range, boundary),
    }
}

pub fn at_least(language: Language, version: &str, boundary: &str) -> Option<bool> {
    fn compare<S: Scheme>(version: &str, boundary: &str) -> Option<bool> {
        Some(reaches::<S>(&version.parse().ok()?, &boundary.parse().ok()?))
    }
    match language {
        Language::TypeScript => compare::<Npm>(version, boundary),
        Language::Python => compare::<Python>(version, boundary),
        Language::Rust => compare::<Cargo>(version, boundary),
    }
}

/// The position of the highest of `versions` that is within `range`.
pub fn best_match(language: Language, range: &str, versions: &[&str]) -> Option<usize> {
    fn best<S: Scheme>(range: &str, versions: &[&str]) -> Option<usize> {
        let ranges = S::alternatives(range)?;
        let parsed = versions.iter().enumerate().filter_map(|(at, version)| Some((version.parse().ok()?, at)));
        parsed.filter(|(version, _)| ranges.iter().any(|range| S::admits(range, version))).max().map(|(_, at)| at)
    }
    match language {
        Language::TypeScript => best::<Npm>(range, versions),
        Language::Python => best::<Python>(range, versions),
        Language::Rust => best::<Cargo>(range, versions),
    }
}

trait Scheme {
    type Version: Ord + Clone + FromStr;
    type Range;

    fn alternatives(text: &str) -> Option<Vec<Self::Range>>;
    fn admits(range: &Self::Range, version: &Self::Version) -> bool;
    /// The versions at which the range may begin. If it admits any version on one side of a boundary,
    /// it admits one of these or the boundary itself.
    fn probes(range: &Self::Range) -> Vec<Self::Version>;
    fn release(version: &Self::Version) -> Self::Version;
}

fn reaches<S: Scheme>(version: &S::Version, boundary: &S::Version) -> bool {
    version >= boundary || S::release(version) == *boundary
}

fn reach_of<S: Scheme>(range: &str, boundary: &str) -> Option<Reach> {
    let boundary: S::Version = boundary.parse().ok()?;
    let mut reach = Reach::default();
    for range in S::alternatives(range)? {
        for probe in S::probes(&range).iter().chain([&boundary]).filter(|probe| S::admits(&range, probe)) {
            *(if reaches::<S>(probe, &boundary) { &mut reach.at_least } else { &mut reach.below }) = true;
        }
    }
    Some(reach)
}

struct Npm;

impl Scheme for Npm {
    type Version = nodejs_semver::Version;
    type Range = nodejs_semver::Range;

    fn alternatives(text: &str) -> Option<Vec<Self::Range>> {
        text.split("||").map(str::trim).map(|part| if part.is_empty() { "*" } else { part }.parse().ok()).collect()
    }

    fn admits(range: &Self::Range, version: &Self::Version) -> bool {
        range.satisfies(version)
    }

    fn probes(range: &Self::Range) -> Vec<Self::Version> {
        range.min_version().into_iter().collect()
    }

    fn release(version: &Self::Version) -> Self::Version {
        Self::Version::new(version.major(), version.minor(), version.patch(), vec![], vec![])
    }
}

struct Cargo;

impl Scheme for Cargo {
    type Version = semver::Version;
    type Range = semver::VersionReq;

    fn alternatives(text: &str) -> Option<Vec<Self::Range>> {
        Some(vec![if text.is_empty() { Self::Range::STAR } else { text.parse().ok()? }])
    }

    fn admits(range: &Self::Range, version: &Self::Version) -> bool {
        range.matches(version)
    }

    fn probes(range: &Self::Range) -> Vec<Self::Version> {
        let new = Self::Version::new;
        let around = range.comparators.iter().flat_map(|bound| {
            let (major, minor, patch) = (bound.major, bound.minor.unwrap_or(0), bound.patch.unwrap_or(0));
            [
                Self::Version { pre: bound.pre.clone(), ..new(major, minor, patch) },
                new(major, minor, patch.saturating_add(1)),
                new(major, minor.saturating_add(1), 0),
                new(major.saturating_add(1), 0, 0),
            ]
        });
        around.chain([new(0, 0, 0)]).collect()
    }

    fn release(version: &Self::Version) -> Self::Version {
        Self::Version::new(version.major, version.minor, version.patch)
    }
}

struct Python;

impl Scheme for Python {
    type Version = pep440_rs::Version;
    type Range = VersionSpecifiers;

    fn alternatives(text: &str) -> Option<Vec<Self::Range>> {
        if let Ok(specifiers) = text.parse() {
            return Some(vec![specifiers]);
        }
        text.split('|').filter(|part| !part.is_empty()).map(|part| from_poetry(part)?.parse().ok()).collect()
    }

    fn admits(range: &Self::Range, version: &Self::Version) -> bool {
        range.iter().all(|specifier| match specifier.operator() {
            // `contains` has `<2.0.0rc1` exclude every prerelease of 2.0.0, which PEP 440 says only of `<2.0.0`.
            Operator::LessThan if specifier.version().any_prerelease() => version < specifier.version(),
            _ => specifier.contains(version),
        })
    }

    fn probes(range: &Self::Range) -> Vec<Self::Version> {
        let around = range.iter().map(|specifier| specifier.version()).flat_map(|version| {
            let release = version.release();
            let just_above = Self::Version::new(release.iter().chain(&[0, 0, 1]));
            [version.clone(), just_above, bump(release, release.len().saturating_sub(1))]
        });
        around.chain([Self::Version::new([0])]).collect()
    }

    fn release(version: &Self::Version) -> Self::Version {
        version.only_release()
    }
}

/// Poetry's `^1.2`, `~1.2`, `1.2.*`, `*` and `>=1 <2` as PEP 440 has them.
fn from_poetry(constraint: &str) -> Option<String> {
    let mut specifiers = vec![];
    let mut words = constraint.split([',', ' ']).filter(|word| !word.is_empty() && *word != "*");
    while let Some(word) = words.next() {
        let (operator, version) = match word.find(|c| !"^~<>=!".contains(c)) {
            Some(at) => word.split_at(at),
            None => (word, words.next()?),
        };
        specifiers.push(match operator {
            "^" | "~" => {
                let parsed: pep440_rs::Version = version.parse().ok()?;
                let release = parsed.release();
                let fixed = if operator == "^" { release.iter().take_while(|&&part| part == 0).count() } else { 1 };
                format!(">={version},<{}", bump(release, fixed.min(release.len().saturating_sub(1))))
            }
            "" | "=" => format!("=={version}"),
            _ => format!("{operator}{version}"),
        });
    }
    Some(specifiers.join(","))
}

/// The first release that differs from `release` at `position`.
fn bump(release: &[u64], position: usize) -> pep440_rs::Version {
    let next = release.get(position).map_or(1, |part| part.saturating_add(1));
    pep440_rs::Version::new(release.iter().copied().take(position).chain([next]))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(language: Language, below: &[&str], both: &[&str], at_least: &[&str]) {
        for (ranges, below, at_least) in [(below, true, false), (both, true, true), (at_least, false, true)] {
            for range in ranges {
                assert_eq!(reach(language, range, "2.0.0"), Some(Reach { below, at_least }), "{range}");
            }
        }
        assert_eq!(reach(language, "latest", "2.0.0"), None);
    }

    #[test]
    fn npm_ranges() {
        check(
            Language::TypeScript,
            &["^1.9.0", "~1.2", "1.x", "<2", "<2.0.0", ">=1 <2", "1.2.3", "1.0.0 - 1.9.0"],
            &["", "*", ">=1.9", "^1 || ^2", "<=2.0.0", "^1 || 2.0.0-beta.1"],
            &["^2.0.0-beta.5", "2.0.0-alpha.1", "2", ">2.1.0", "^3"],
        );
    }

    #[test]
    fn python_ranges() {
        check(
            Language::Python,
            &[
                "<2",
                ">=1.9,<2.0.0",
                "~=1.9",
                "==1.*",
                "==1.9.4",
                "^1.9",
                "~1.9",
                "^0.3",
                "1.9.*",
                ">= 1.2 < 2",
                ">1.9,<1.10",
            ],
            &["", "*", ">=1.9", "<=2", "!=2.0.*,<3", "^1.9 || ^2.0"],
            &[">=2.0.0a1", "==2.0.0b2", ">=2.0.0a1,<2.0.0rc1", "~=2.1", "^2.0.0a1", ">2"],
        );
    }

    #[test]
    fn cargo_ranges() {
        check(
            Language::Rust,
            &["1", "0.8.1", "=1.5.0", ">=1, <2", "~1.2"],
            &["*", ">=0.8", "<=2"],
            &["2", "2.0.0-rc.1", ">1", "3.1"],
        );
    }

    #[test]
    fn a_prerelease_counts_as_its_release() {
        assert_eq!(at_least(Language::Python, "2.0.0a1", "2.0.0"), Some(true));
        assert_eq!(at_least(Language::Python, "1.30.0", "2"), Some(false));
        assert_eq!(at_least(Language::TypeScript, "2.0.0-alpha.1", "2.0.0-beta.1"), Some(false));
        assert_eq!(at_least(Language::Rust, "0.10.0", "0.9.0"), Some(true));
    }
}
