//! Tells the resolver what the names of the SDKs mean, and remembers each symbol that comes up in a package.

use rustc_hash::FxHashMap;

use crate::analysis::{Callback, Libraries, Symbol};
use crate::catalog::{Catalog, PackageId, PatternMap, TypeEdge, last_name};
use crate::model::Confidence;

/// Paths longer than this come from a loop such as `node = node.parent`.
const MAX_NAMES: usize = 7;
const MAX_NAMES_ON_TYPE: usize = 4;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct QualifiedName {
    /// Absent for a value that hand-written code made.
    pub package: Option<PackageId>,
    /// Dotted, from the module or from an `$type`.
    pub path: String,
    /// Whether it rests on a guess about a receiver.
    pub guessed: bool,
}

impl QualifiedName {
    pub fn confidence(&self) -> Confidence {
        if self.guessed { Confidence::Medium } else { Confidence::High }
    }

    pub fn is_on_type(&self) -> bool {
        self.path.starts_with('$')
    }

    fn is_type(&self) -> bool {
        self.is_on_type() && !self.path.contains('.')
    }
}

pub struct Symbols {
    catalog: &'static Catalog,
    names: Vec<QualifiedName>,
    known: FxHashMap<QualifiedName, Symbol>,
}

impl Symbols {
    pub fn new(catalog: &'static Catalog) -> Self {
        Self { catalog, names: Vec::new(), known: FxHashMap::default() }
    }

    pub fn symbol(&mut self, package: Option<PackageId>, path: String, guessed: bool) -> Symbol {
        *self.known.entry(QualifiedName { package, path, guessed }).or_insert_with_key(|name| {
            self.names.push(name.clone());
            Symbol(self.names.len() as u32 - 1)
        })
    }

    pub fn name_of(&self, symbol: Symbol) -> &QualifiedName {
        &self.names[symbol.0 as usize]
    }

    /// Whether the program has a value of that path, such as `$session-id`.
    pub fn has(&self, path: &str) -> bool {
        self.names.iter().any(|name| name.path == path)
    }

    fn derived(&mut self, from: Symbol, path: String) -> Symbol {
        let &QualifiedName { package, guessed, .. } = self.name_of(from);
        self.symbol(package, path, guessed)
    }

    fn is_of_sdk(&self, symbol: Symbol, sdk: usize) -> bool {
        self.name_of(symbol).package.is_some_and(|package| self.catalog.applies(sdk, package))
    }

    fn types(&mut self, from: Symbol, edges: &PatternMap<TypeEdge>, path: &str) -> Vec<Symbol> {
        let edges: Vec<_> = edges.get(path).filter(|edge| self.is_of_sdk(from, edge.sdk)).collect();
        edges.into_iter().map(|edge| self.derived(from, edge.to.clone())).collect()
    }
}

impl Libraries for Symbols {
    fn member(&mut self, of: Symbol, name: &str) -> Vec<Symbol> {
        let (owner, vocabulary) = (self.name_of(of), &self.catalog.vocabulary);
        if name == "default" && !owner.is_on_type() {
            // A default export is spelled like the module. Rust's `Type::default()` is a call of the type.
            return vec![of];
        }
        let path = format!("{}.{name}", owner.path);
        let limit = if owner.is_on_type() { MAX_NAMES_ON_TYPE } else { MAX_NAMES };
        // Any module may lie on the way to a known name. Unknown types and their members would only crowd the cells.
        let is_module = |name: &str| !name.starts_with(char::is_uppercase);
        let is_wanted = !owner.is_on_type() && is_module(name) && is_module(last_name(&owner.path))
            || self.knows(name)
            || vocabulary.call_types.get(&path).next().is_some()
            || vocabulary.symbols.get(&path).next().is_some();
        if !is_wanted || path.split('.').count() > limit {
            return Vec::new();
        }
        let mut found = self.types(of, &vocabulary.member_types, &path);
        found.push(self.derived(of, path));
        found
    }

    fn called(&mut self, callee: Symbol) -> Vec<Symbol> {
        let path = self.name_of(callee).path.clone();
        self.types(callee, &self.catalog.vocabulary.call_types, &path)
    }

    fn typed(&mut self, annotation: Symbol, argument: &str) -> Vec<Symbol> {
        if self.name_of(annotation).is_type() {
            return vec![annotation];
        }
        let generic = format!("{}<{argument}>", self.name_of(annotation).path);
        [self.types(annotation, &self.catalog.vocabulary.call_types, &generic), self.called(annotation)].concat()
    }

    fn callbacks(&mut self, callee: Symbol) -> Vec<Callback> {
        let catalog = self.catalog;
        let found = catalog.vocabulary.callbacks.get(&self.name_of(callee).path);
        let found: Vec<_> = found.filter(|&&(sdk, _)| self.is_of_sdk(callee, sdk)).collect();
        let callback = |&(sdk, index): &(usize, usize)| {
            let spec = &catalog.sdks[sdk].callbacks[index];
            Callback {
                options: &spec.options,
                parameter: spec.parameter,
                earlier_with_only: spec.earlier_with_only.as_deref(),
                value: self.derived(callee, format!("${}", spec.type_name)),
            }
        };
        found.into_iter().map(callback).collect()
    }

    fn knows(&self, name: &str) -> bool {
        self.catalog.vocabulary.names.contains(name)
    }

    fn is_passed(&self, symbol: Symbol) -> bool {
        let name = self.name_of(symbol);
        let is_callable = |path| self.catalog.vocabulary.symbols.get(path).next().is_some();
        name.is_type() || is_callable(&name.path) || self.catalog.vocabulary.call_types.get(&name.path).next().is_some()
    }

    fn is_notable(&self, literal: &str) -> bool {
        !self.catalog.vocabulary.words_of(literal).is_empty()
    }
}
