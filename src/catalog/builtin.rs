//! The contents of `rules/`, as compiled into the binary.

use std::cmp::Reverse;
use std::sync::{LazyLock, OnceLock};

use serde::Deserialize;
use serde::de::{DeserializeOwned, IntoDeserializer};
use toml::Table;

use super::checklist::{Checklist, ItemSpec, VerdictWording, VerifiedWording};
use super::fact::{Fact, FactKind};
use super::methods::Methods;
use super::order::{self, Stage};
use super::path::AccessPath;
use super::plan::PlanWording;
use super::row::Row;
use super::rule::Rule;
use super::sdk::{PackageId, Sdk, SdkPackage};
use super::upgrade::Upgrade;
use super::validate::Validator;
use super::vocabulary::{PathId, Spellings, Vocabulary};
use crate::analysis::Idioms;
use crate::load::Keywords;
use crate::project::Language;

/// Each file under `rules/`, by its path from there.
pub static FILES: &[File] = include!(concat!(env!("OUT_DIR"), "/rule_files.rs"));

type File = (&'static str, &'static str);

/// The files of `rules/shared/` that are no models.
const TABLES: [&str; 4] =
    ["shared/checklist.toml", "shared/idioms.toml", "shared/methods.toml", "shared/deployment.toml"];

#[derive(Debug)]
pub struct Catalog {
    /// In checklist order.
    pub rules: Vec<Rule>,
    /// The titles of the six steps.
    pub steps: Vec<String>,
    pub items: Vec<ItemSpec>,
    pub verdict: VerdictWording,
    pub verified: VerifiedWording,
    pub plan: PlanWording,
    pub sdks: Vec<Sdk>,
    pub packages: Vec<SdkPackage>,
    pub upgrades: Vec<Upgrade>,
    /// Those of wrappers, of the SDKs that they wrap, of the shared models, and then the cases of the rules.
    pub rows: Vec<Row>,
    /// The ids of the rows, in the order in which they are evaluated.
    pub order: Vec<(Stage, usize)>,
    pub methods: Methods,
    pub idioms: Idioms,
    pub spellings: Spellings,
    pub affinity: Vec<DeploymentKeyword>,
    pub vocabulary: Vocabulary,
    listed_keywords: Vec<String>,
    keywords: [OnceLock<Keywords>; 3],
}

/// One entry of `rules/shared/deployment.toml`, which explains the keys.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DeploymentKeyword {
    pub settings: Vec<String>,
    #[serde(default)]
    pub on: Vec<String>,
    #[serde(default)]
    pub off: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct DeploymentFile {
    affinity: Vec<DeploymentKeyword>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct IdiomFile {
    values: Idioms,
    spellings: Spellings,
}

/// What a shared model has beside its rows.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SharedModel {
    #[serde(default)]
    keywords: Vec<String>,
}

fn parse<T: DeserializeOwned>((path, text): File) -> Result<T, String> {
    // By way of a table, which spares the build a second deserialiser for each type.
    text.parse::<Table>().and_then(Table::try_into).map_err(|error| format!("{path}: {error}"))
}

fn find(files: &[File], path: &str) -> Result<File, String> {
    files.iter().copied().find(|file| file.0 == path).ok_or_else(|| format!("{path} is missing"))
}

/// A file of `rules/` that is no part of the catalog. Only a contributor can see the panic: the file is compiled in.
pub fn builtin_table<T: DeserializeOwned>(path: &str) -> T {
    find(FILES, path).and_then(parse).unwrap_or_else(|fault| panic!("in rules/, {fault}"))
}

fn in_folder<'f>(files: &'f [File], folder: &'f str) -> impl Iterator<Item = File> {
    files.iter().copied().filter(move |(path, _)| path.strip_prefix(folder).is_some_and(|name| !name.contains('/')))
}

/// Spells out `{old}` in a row's `at`, from its `rename`. That may name one of the file's `shared` tables.
fn with_old_names(mut row: toml::Value, shared: Option<&toml::Value>) -> toml::Value {
    if let Some(table) = row.get("rename").and_then(|name| shared?.get(name.as_str()?)) {
        row["rename"] = table.clone();
    }
    let Some(renames) = row.get("rename").and_then(toml::Value::as_table) else { return row };
    let choices = format!("{{{}}}", renames.keys().map(String::as_str).collect::<Vec<_>>().join(","));
    let paths = match row.get_mut("at") {
        Some(toml::Value::Array(paths)) => paths.iter_mut().collect(),
        path => Vec::from_iter(path),
    };
    for path in paths {
        if let toml::Value::String(path) = path {
            *path = path.replace("{old}", &choices);
        }
    }
    row
}

/// Splits a model's file into its rows, such as each `[[sends]]`, and the rest.
fn parse_model<T: DeserializeOwned>(file: File) -> Result<(T, Vec<Row>), String> {
    let (path, mut rest, mut rows) = (file.0, Table::new(), Vec::new());
    let mut table = file.1.parse::<Table>().map_err(|error| format!("{path}: {error}"))?;
    let renames = table.remove("renames");
    for (key, value) in table {
        let kind: Result<_, serde::de::value::Error> = FactKind::deserialize(key.as_str().into_deserializer());
        match (kind, value) {
            (Ok(kind), toml::Value::Array(written)) if kind.is_modelled() => {
                for (number, written) in (1..).zip(written) {
                    let label = format!("{path} {key}#{number}");
                    let mut row: Row = with_old_names(written, renames.as_ref())
                        .try_into()
                        .map_err(|error| format!("{label}: {error}"))?;
                    row.yields = match row.role {
                        Some(role) if kind == FactKind::Plays => vec![kind.of(role.id())],
                        _ if kind == FactKind::Stale && row.subject.is_empty() => vec![Fact::STALE_API],
                        _ => row.subject.iter().map(|subject| Fact::new(kind, subject)).collect(),
                    };
                    row.label = label;
                    rows.push(row);
                }
            }
            (_, value) => drop(rest.insert(key, value)),
        }
    }
    Ok((rest.try_into().map_err(|error| format!("{path}: {error}"))?, rows))
}

/// The rules in checklist order. Their cases, and then their leads, are added to `rows`.
fn parse_rules(files: &[File], rows: &mut Vec<Row>) -> Result<Vec<Rule>, String> {
    let mut rules = in_folder(files, "").map(parse::<Rule>).collect::<Result<Vec<_>, _>>()?;
    rules.sort_by(|a, b| (&a.item, a.rank).cmp(&(&b.item, b.rank)));
    for rule in &mut rules {
        rule.suggestion_file = find(files, &format!("suggestions/{}.toml", rule.id))?.1;
        for (number, mut case) in (1..).zip(rule.cases.drain(..)) {
            case.label = format!("{}.toml case#{number}", rule.id);
            case.yields = vec![Fact::new(FactKind::Finds, &rule.id)];
            rows.push(case);
        }
    }
    for rule in &mut rules {
        for (number, mut lead) in (1..).zip(rule.leads.drain(..)) {
            lead.label = format!("{}.toml lead#{number}", rule.id);
            lead.yields = vec![Fact::new(FactKind::Leads, &rule.id)];
            rows.push(lead);
        }
    }
    Ok(rules)
}

impl Catalog {
    pub fn builtin() -> &'static Self {
        // Only a contributor can see this panic: the files are compiled in, and every test loads them.
        static CATALOG: LazyLock<Catalog> =
            LazyLock::new(|| Catalog::load(FILES).unwrap_or_else(|fault| panic!("in rules/, {fault}")));
        &CATALOG
    }

    pub fn load(files: &[File]) -> Result<Self, String> {
        let [checklist, idioms, methods, deployment] = TABLES.map(|path| find(files, path));
        let Checklist { steps, mut items, verdict, verified, plan } = parse(checklist?)?;
        let IdiomFile { values: idioms, spellings } = parse(idioms?)?;
        let methods: Methods = parse(methods?)?;
        let DeploymentFile { affinity } = parse(deployment?)?;

        let (mut sdks, mut packages, mut rows) = (Vec::new(), Vec::new(), Vec::new());
        for file in in_folder(files, "sdks/") {
            let (mut sdk, own) = parse_model::<Sdk>(file)?;
            packages.extend(sdk.packages.drain(..).map(|package| SdkPackage { sdk: sdks.len(), ..package }));
            for mut row in own {
                row.sdk = Some(sdks.len());
                rows.push(row);
            }
            sdks.push(sdk);
        }
        let mut upgrades = Vec::new();
        for file in in_folder(files, "upgrades/") {
            let (upgrade, own) = parse_model::<Upgrade>(file)?;
            let sdk = sdks.iter().position(|sdk| sdk.id == upgrade.sdk);
            let sdk = sdk.ok_or_else(|| format!("{}: `{}` is no SDK's `id`", file.0, upgrade.sdk))?;
            for mut row in own {
                row.sdk = Some(sdk);
                rows.push(row);
            }
            upgrades.push(upgrade);
        }
        // At one node the first row wins, and a wrapper knows better than the SDK inside it.
        rows.sort_by_cached_key(|row| Reverse(row.sdk.map(|sdk| sdks[sdk].lineage(&sdks).count())));
        let mut listed_keywords = Vec::new();
        for file in in_folder(files, "shared/").filter(|(path, _)| !TABLES.contains(path)) {
            let (SharedModel { keywords }, own) = parse_model(file)?;
            listed_keywords.extend(keywords);
            rows.extend(own);
        }
        let rules = parse_rules(files, &mut rows)?;
        for item in &mut items {
            let own = rules.iter().filter(|rule| rule.item == item.id);
            item.leads = own.map(|rule| Fact::new(FactKind::Leads, &rule.id)).collect();
        }
        for (id, row) in rows.iter_mut().enumerate() {
            row.id = id;
            row.role = row.role.or_else(|| methods.role(*row.yields.first()?));
        }

        Validator { sdks: &sdks, rows: &rows, rules: &rules, items: &items, methods: &methods }.check()?;
        Ok(Self {
            order: order::sort(&rows)?,
            vocabulary: Vocabulary::new(&sdks, &rows, &methods),
            keywords: Default::default(),
            rules,
            steps,
            items,
            verdict,
            verified,
            plan,
            sdks,
            packages,
            upgrades,
            rows,
            methods,
            idioms,
            spellings,
            affinity,
            listed_keywords,
        })
    }

    pub fn rule(&self, id: &str) -> Option<&Rule> {
        self.rules.iter().find(|rule| rule.id == id)
    }

    /// The case that asks for a fact from outside source code, such as `manifest legacy`.
    pub fn case_for(&self, fact: Fact) -> Option<&Row> {
        self.rows.iter().find(|row| row.rule().is_some() && row.fact.contains(&fact))
    }

    /// The table of a package's own SDK, and not of one that it wraps.
    pub fn upgrade(&self, package: PackageId) -> Option<&Upgrade> {
        self.upgrades.iter().find(|upgrade| upgrade.sdk == self.sdks[self.package(package).sdk].id)
    }

    pub fn is_yielded(&self, fact: Fact) -> bool {
        self.rows.iter().any(|row| row.yields.contains(&fact))
    }

    pub fn path(&self, (row, index): PathId) -> (&Row, &AccessPath) {
        (&self.rows[row], &self.rows[row].at[index])
    }

    pub fn package(&self, id: PackageId) -> &SdkPackage {
        &self.packages[id.0 % self.packages.len()]
    }

    /// The id of a legacy version that one manifest requires beside a modern one. It has the same model.
    pub fn old_copy(&self, id: PackageId) -> PackageId {
        PackageId(id.0 + self.packages.len())
    }

    pub fn is_old_copy(&self, id: PackageId) -> bool {
        id.0 >= self.packages.len()
    }

    /// Whether a dependency of that name is a package of an SDK.
    pub fn is_sdk(&self, language: Language, name: &str) -> bool {
        self.package_ids().any(|id| self.language(id) == language && self.package(id).is_named(name))
    }

    pub fn language(&self, id: PackageId) -> Language {
        self.sdks[self.package(id).sdk].language
    }

    pub fn keywords(&self, language: Language) -> &Keywords {
        let make = || super::keywords::of(language, &self.sdks, &self.packages, &self.rows, &self.listed_keywords);
        self.keywords[language as usize].get_or_init(make)
    }

    pub fn package_ids(&self) -> impl Iterator<Item = PackageId> + use<> {
        (0..self.packages.len()).map(PackageId)
    }

    /// A package's SDK, then the one that it wraps, and so on.
    pub fn lineage(&self, package: PackageId) -> impl Iterator<Item = &Sdk> {
        self.sdks[self.package(package).sdk].lineage(&self.sdks)
    }

    /// Whether what the SDK at that position says holds for a package: it is the package's own, or one that it wraps.
    pub fn applies(&self, sdk: usize, package: PackageId) -> bool {
        self.lineage(package).any(|own| std::ptr::eq(own, &self.sdks[sdk]))
    }
}
