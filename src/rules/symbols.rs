//! Tells the resolver what the names of the SDKs mean, and remembers each symbol that comes up in a package.

use rustc_hash::FxHashMap;

use super::pattern::{PatternMap, last_name};
use super::vocabulary::Yield;
use super::{Catalog, PackageId, words};
use crate::analysis::{Callback, Libraries, Symbol};

/// Paths longer than this come from a loop such as `node = node.parent`.
const MAX_NAMES: usize = 7;
const MAX_NAMES_ON_ORIGIN: usize = 4;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Meaning {
    /// Absent for a value that hand-written code made.
    pub package: Option<PackageId>,
    /// Dotted, from the module or from an `$origin`.
    pub path: String,
    /// Whether it rests on a guess about a receiver.
    pub guessed: bool,
}

impl Meaning {
    pub fn is_on_origin(&self) -> bool {
        self.path.starts_with('$')
    }

    fn is_origin(&self) -> bool {
        self.is_on_origin() && !self.path.contains('.')
    }
}

pub struct Symbols {
    catalog: &'static Catalog,
    meanings: Vec<Meaning>,
    known: FxHashMap<Meaning, Symbol>,
}

impl Symbols {
    pub fn new(catalog: &'static Catalog) -> Self {
        Self { catalog, meanings: Vec::new(), known: FxHashMap::default() }
    }

    pub fn symbol(&mut self, package: Option<PackageId>, path: String, guessed: bool) -> Symbol {
        *self.known.entry(Meaning { package, path, guessed }).or_insert_with_key(|meaning| {
            self.meanings.push(meaning.clone());
            Symbol(self.meanings.len() as u32 - 1)
        })
    }

    pub fn meaning(&self, symbol: Symbol) -> &Meaning {
        &self.meanings[symbol.0 as usize]
    }

    fn derived(&mut self, from: Symbol, path: String) -> Symbol {
        let &Meaning { package, guessed, .. } = self.meaning(from);
        self.symbol(package, path, guessed)
    }

    fn is_of_sdk(&self, symbol: Symbol, sdk: usize) -> bool {
        let wanted = &self.catalog.sdks[sdk].id;
        self.meaning(symbol).package.is_some_and(|package| self.catalog.lineage(package).any(|sdk| sdk.id == *wanted))
    }

    fn yielded(&mut self, from: Symbol, yields: &PatternMap<Yield>, path: &str) -> Vec<Symbol> {
        let origins: Vec<_> = yields.get(path).filter(|(sdk, _)| self.is_of_sdk(from, *sdk)).collect();
        origins.into_iter().map(|(_, origin)| self.derived(from, origin.clone())).collect()
    }
}

impl Libraries for Symbols {
    fn member(&mut self, of: Symbol, name: &str) -> Vec<Symbol> {
        let (owner, vocabulary) = (self.meaning(of), &self.catalog.vocabulary);
        if name == "default" && !owner.is_on_origin() {
            // A default export is spelled like the module. Rust's `Type::default()` is a call of the type.
            return vec![of];
        }
        let path = format!("{}.{name}", owner.path);
        let limit = if owner.is_on_origin() { MAX_NAMES_ON_ORIGIN } else { MAX_NAMES };
        // Any module may lie on the way to a known name. Unknown types and their members would only crowd the cells.
        let is_module = |name: &str| !name.starts_with(char::is_uppercase);
        let is_wanted = !owner.is_on_origin() && is_module(name) && is_module(last_name(&owner.path))
            || self.knows(name)
            || vocabulary.call_yields.get(&path).next().is_some()
            || vocabulary.symbols.get(&path).next().is_some();
        if !is_wanted || path.split('.').count() > limit {
            return Vec::new();
        }
        let mut found = self.yielded(of, &vocabulary.member_yields, &path);
        found.push(self.derived(of, path));
        found
    }

    fn called(&mut self, callee: Symbol) -> Vec<Symbol> {
        let path = self.meaning(callee).path.clone();
        self.yielded(callee, &self.catalog.vocabulary.call_yields, &path)
    }

    fn typed(&mut self, annotation: Symbol, argument: &str) -> Vec<Symbol> {
        if self.meaning(annotation).is_origin() {
            return vec![annotation];
        }
        let generic = format!("{}<{argument}>", self.meaning(annotation).path);
        [self.yielded(annotation, &self.catalog.vocabulary.call_yields, &generic), self.called(annotation)].concat()
    }

    fn callbacks(&mut self, callee: Symbol) -> Vec<Callback> {
        let catalog = self.catalog;
        let found = catalog.vocabulary.callbacks.get(&self.meaning(callee).path);
        let found: Vec<_> = found.filter(|&&(sdk, _)| self.is_of_sdk(callee, sdk)).collect();
        let callback = |&(sdk, index): &(usize, usize)| {
            let spec = &catalog.sdks[sdk].callbacks[index];
            Callback {
                options: &spec.options,
                parameter: spec.parameter,
                earlier_with_only: spec.earlier_with_only.as_deref(),
                value: self.derived(callee, format!("${}", spec.origin)),
            }
        };
        found.into_iter().map(callback).collect()
    }

    fn knows(&self, name: &str) -> bool {
        self.catalog.vocabulary.names.contains(name)
    }

    fn is_passed(&self, symbol: Symbol) -> bool {
        let meaning = self.meaning(symbol);
        let is_callable = |path| self.catalog.vocabulary.symbols.get(path).next().is_some();
        meaning.is_origin()
            || is_callable(&meaning.path)
            || self.catalog.vocabulary.call_yields.get(&meaning.path).next().is_some()
    }

    fn is_notable(&self, literal: &str) -> bool {
        words::of_literal(literal).any(|(word, _)| self.catalog.vocabulary.texts.contains_key(&*word))
    }
}
