//! Refuses a catalog with a name that stands for nothing, since a row with a typing error would silently never hold.

use rustc_hash::FxHashSet;

use super::checklist::ItemSpec;
use super::condition::{Condition, ValueTest};
use super::fact::{Fact, FactKind};
use super::methods::Methods;
use super::row::Row;
use super::rule::Rule;
use super::sdk::Sdk;

pub struct Validator<'c> {
    pub sdks: &'c [Sdk],
    pub rows: &'c [Row],
    pub rules: &'c [Rule],
    pub items: &'c [ItemSpec],
    pub methods: &'c Methods,
}

impl Validator<'_> {
    pub fn check(&self) -> Result<(), String> {
        let yielded: FxHashSet<_> = self.rows.iter().flat_map(|row| &row.yields).copied().collect();
        let of_items =
            || self.items.iter().flat_map(|it| [&it.needs, &it.manual_if, &it.evidence]).flat_map(|it| &**it);
        let mut asked: FxHashSet<_> = self.rows.iter().flat_map(Row::names).chain(of_items().copied()).collect();
        asked.extend(self.rules.iter().flat_map(|rule| rule.replaced_by.iter()));
        asked.extend(asked.iter().flat_map(|fact| fact.inputs()).chain(Fact::READ_BY_ENGINE).collect::<Vec<_>>());
        for sdk in self.sdks {
            self.check_sdk(sdk).map_err(|fault| format!("the SDK `{}`: {fault}", sdk.id))?;
        }
        for row in self.rows {
            self.check_row(row, &yielded, &asked).map_err(|fault| format!("{}: {fault}", row.label))?;
        }
        for &fact in of_items() {
            self.check_fact(fact, &yielded).map_err(|fault| format!("shared/checklist.toml: {fault}"))?;
        }
        for (rule, &fact) in self.rules.iter().flat_map(|rule| rule.replaced_by.iter().map(move |fact| (rule, fact))) {
            self.check_fact(fact, &yielded).map_err(|fault| format!("{}.toml: {fault}", rule.id))?;
        }
        Ok(())
    }

    fn check_sdk(&self, sdk: &Sdk) -> Result<(), String> {
        if self.sdks.iter().filter(|other| other.id == sdk.id).count() > 1 {
            return Err("two files have this `id`".into());
        }
        if let Some(base) = sdk.extends.as_ref().filter(|&base| self.sdks.iter().all(|other| other.id != *base)) {
            return Err(format!("it extends `{base}`, which is no SDK's `id`"));
        }
        let callbacks = sdk.callbacks.iter().flat_map(|callback| callback.of.iter());
        for pattern in sdk.types.values().flat_map(|patterns| patterns.iter()).chain(callbacks) {
            self.check_type(Some(sdk), pattern)?;
        }
        sdk.guess.keys().chain(&sdk.unit).try_for_each(|name| self.check_type(Some(sdk), &format!("${name}")))
    }

    fn check_row(&self, row: &Row, yielded: &FxHashSet<Fact>, asked: &FxHashSet<Fact>) -> Result<(), String> {
        match (row.rule(), row.at.is_empty(), row.fact.is_empty()) {
            (Some(_), false, _) => return Err("a case asks for a `fact`; `at` belongs in a model".into()),
            (_, true, true) => return Err("it has neither `at` nor `fact`".into()),
            _ => {}
        }
        let Some(first) = row.yields.first() else {
            return Err("it lacks its subject: `method`, `capability`, `transport`, `era`, `role`, `feature`...".into());
        };
        if first.kind == FactKind::EntryPoint && row.role.is_none() {
            return Err("an entry point needs a `role`".into());
        }
        if first.kind.is_modelled() && row.asks().any(|fact| fact.kind.is_about_rule()) {
            return Err("a model cannot ask for the findings of a rule".into());
        }
        for fact in row.names().chain(row.yields.iter().copied()) {
            self.check_fact(fact, yielded)?;
        }
        let is_free = |fact: &&Fact| (FactKind::Declares..=FactKind::Marks).contains(&fact.kind);
        if let Some(unused) = row.yields.iter().filter(is_free).find(|fact| !asked.contains(fact)) {
            return Err(format!("nothing asks for `{unused}`{}", nearest(*unused, asked)));
        }
        let tested = row.conditions().flat_map(|condition| match condition {
            Condition::Value { is: ValueTest::Type(names), .. } => &**names,
            _ => &[],
        });
        let sdk = row.sdk.map(|sdk| &self.sdks[sdk]);
        row.at.iter().map(|path| &path.name).chain(tested).try_for_each(|pattern| self.check_type(sdk, pattern))
    }

    fn check_fact(&self, fact: Fact, yielded: &FxHashSet<Fact>) -> Result<(), String> {
        let Fact { kind, subject } = fact;
        match kind.subjects() {
            Some(known) if !known.contains(&subject) => {
                Err(format!("`{kind}` takes one of {known:?}, not `{subject}`"))
            }
            Some(_) => Ok(()),
            None if kind.is_message() && self.methods.all().all(|method| method != subject) => {
                Err(format!("`{subject}` is not in shared/methods.toml"))
            }
            None if kind.is_message() => Ok(()),
            None if matches!(kind, FactKind::KeyedBy | FactKind::Reads | FactKind::Holds | FactKind::Loses) => {
                self.check_type(None, &format!("${subject}"))
            }
            None if kind.is_about_mark() => self.check_fact(FactKind::Marks.of(subject), yielded),
            None if kind.is_about_rule() && !yielded.contains(&FactKind::Finds.of(subject)) => {
                Err(format!("`{subject}` is no rule's id"))
            }
            None if kind.is_modelled() && !yielded.contains(&fact) => {
                Err(format!("no model yields `{fact}`{}", nearest(fact, yielded)))
            }
            None => Ok(()),
        }
    }

    /// `$session.ping` needs `session` under the `[types]` of the SDK or of one that it extends, or in a callback.
    fn check_type(&self, sdk: Option<&Sdk>, pattern: &str) -> Result<(), String> {
        let Some(name) = pattern.strip_prefix('$').and_then(|rest| rest.split(['.', '(']).next()) else {
            return Ok(());
        };
        let defines = |sdk: &Sdk| sdk.types.contains_key(name) || sdk.callbacks.iter().any(|it| it.type_name == name);
        let is_defined = match sdk {
            Some(sdk) => sdk.lineage(self.sdks).any(defines),
            None => self.sdks.iter().any(defines),
        };
        if is_defined { Ok(()) } else { Err(format!("`${name}` is not under `[types]`")) }
    }
}

/// A hint at the fact of the same kind that is spelled most alike.
fn nearest(fact: Fact, known: &FxHashSet<Fact>) -> String {
    let alike = known.iter().filter(|other| other.kind == fact.kind);
    let closest = alike.min_by_key(|other| (strsim::levenshtein(other.subject, fact.subject), other.subject));
    closest.map_or_else(String::new, |other| format!("; the nearest is `{}`", other.subject))
}
