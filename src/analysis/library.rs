//! What the analysis asks of the libraries that a program imports. It knows none of them by name.

/// A name in a known library, or a kind of value that the library makes. Only [`Libraries`] can read it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol(pub u32);

/// What an import leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    /// The position of a tree among the roots, and of a second one if the import may mean either.
    Files(usize, Option<usize>),
    Library(Symbol),
    Foreign,
    Unknown,
}

/// A parameter that a library fills when it calls a function that it was given.
#[derive(Clone, Copy, Debug)]
pub struct Callback {
    /// The options under which the function is given. Empty if it is an argument of its own.
    pub options: &'static [String],
    pub parameter: usize,
    /// If the other arguments are strings, or records with only these keys, the parameter comes one place earlier.
    pub earlier_with_only: Option<&'static [String]>,
    pub value: Symbol,
}

/// What the names of known libraries mean.
pub trait Libraries {
    fn member(&mut self, of: Symbol, name: &str) -> Vec<Symbol>;
    fn called(&mut self, callee: Symbol) -> Vec<Symbol>;
    /// The instances of a type. `argument` is the name of its first type argument, or empty.
    fn typed(&mut self, annotation: Symbol, argument: &str) -> Vec<Symbol>;
    fn callbacks(&mut self, callee: Symbol) -> Vec<Callback>;
    /// Whether a glob import or a base class from a library could mean anything by this name.
    fn knows(&self, name: &str) -> bool;
    /// Whether a symbol is worth following into a call or a container. A module on the way to a name is not.
    fn is_passed(&self, symbol: Symbol) -> bool;
    fn is_notable(&self, literal: &str) -> bool;
}
