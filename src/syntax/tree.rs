//! The one tree: nodes in an arena, in source order, so that a subtree is a run of indices.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Range;

use super::skim::last_import_name;
use crate::project::Language;

/// What a node is. The comment on each kind names the slots of its children.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The file, or a named module inside it.
    Module,
    /// Statements with a scope of their own. A `Value` child is what the block evaluates to.
    Block,
    /// Statements that share the scope around them.
    Suite,
    /// The module that its name specifies.
    Import,
    /// Like `Import`, but nothing at all unless it is a file of the project.
    Submodule,
    /// The first name of a path: a module or item in scope, or else a library.
    Root,
    /// A binding that imports or re-exports a name: `Target`, `Value`.
    Use,
    /// Brings all members of its `Value` into scope.
    Glob,
    /// `Decorator`, `Parameter`, `Type` (returned), `Body`.
    Function,
    /// A function that runs when its class is called.
    Constructor,
    /// A function that runs when its name is read.
    Getter,
    /// `Target`, `Type`, `Value` (the default).
    Parameter,
    /// A class, interface, struct, enum or trait: `Decorator`, `Base`, and its members as `Statement`.
    Class,
    /// Adds members and a `Base` to the class that is its `Target`.
    Impl,
    /// Declares what is in its `Target`: `Type`, and `Value`, or `Each` for the elements of something.
    Binding,
    /// `Target`, `Value`.
    Assign,
    /// A name that a pattern introduces.
    Declare,
    /// `Callee`, `Argument`. A named argument is an `Entry`.
    Call,
    /// `Object`, and the member as its name.
    Member,
    /// A subscript or a generic type: `Object`, `Key`.
    Index,
    Name,
    This,
    Super,
    /// Its name is the text between the quotes.
    String,
    Number,
    True,
    False,
    Null,
    /// A string made of `Item` parts.
    Template,
    /// An object, dict, struct literal or `json!` object: `Callee` (the struct), and `Entry` or `Spread` items.
    Record,
    /// `Value` under its name, or under a computed `Key`.
    Entry,
    /// `Value`.
    Spread,
    /// `Item`.
    List,
    /// `Condition`, `Then`, `Else`.
    Branch,
    /// `Value`, and an `Arm` for each `Item`.
    Match,
    /// `Target` (the patterns), `Condition`, `Body`.
    Arm,
    /// `Body`, and a `Catch` for each `Item`.
    Try,
    /// `Condition` (what it catches), `Body`.
    Catch,
    /// `Left`, `Right`.
    Compare(Comparison),
    /// `Value`.
    Not,
    /// `Item`.
    And,
    /// `||`, `??`, a union type or alternative patterns: `Item`.
    Or,
    /// `Value`, `Type`.
    Cast,
    /// `Value`.
    Return,
    /// `Value`.
    Yield,
    /// A throw, raise, or `continue`.
    Exit,
    Other,
}

impl Kind {
    #[inline]
    pub fn is_function(self) -> bool {
        matches!(self, Self::Function | Self::Constructor | Self::Getter)
    }

    #[inline]
    pub fn is_class(self) -> bool {
        matches!(self, Self::Class | Self::Impl)
    }
}

/// `a <= b` and `a > b` are lowered with their sides swapped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    NotEqual,
    In,
    NotIn,
    AtLeast,
    Below,
}

/// What a node is to its parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Statement,
    Decorator,
    Parameter,
    Type,
    Body,
    Base,
    Target,
    Value,
    Each,
    Callee,
    Argument,
    Object,
    Key,
    Item,
    Condition,
    Then,
    Else,
    Left,
    Right,
}

impl Slot {
    #[inline]
    pub(super) fn bit(self) -> u32 {
        1 << self as u32
    }
}

/// What the source says of a node beyond its kind. Each has a query on [`Node`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Flag {
    Rest,
    KeywordSpread,
    Compound,
    Loop,
    LiteralType,
    TypeParameter,
    Unfingerprinted,
    Awaited,
}

impl Flag {
    #[inline]
    pub(super) fn bit(self) -> u8 {
        1 << self as u8
    }
}

/// One argument of a Rust attribute. `#[serde(tag = "method", untagged)]` has two.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attribute {
    /// `serde`.
    pub tool: String,
    /// `tag`. Both halves of `rename(serialize = "a", deserialize = "b")` have the key `rename`.
    pub key: String,
    /// `method`. Empty for a bare word such as `untagged`.
    pub value: String,
    /// The bytes of the string with its quotes, or of the bare word.
    pub span: Range<usize>,
}

#[derive(Clone, Debug)]
pub(super) struct Data {
    pub kind: Kind,
    pub slot: Slot,
    /// The bits of its [`Flag`]s.
    pub flags: u8,
    pub span: Range<u32>,
    /// In the text, or past its end for a name that the source does not spell.
    pub name: Range<u32>,
    pub parent: u32,
    /// One past the last descendant.
    pub end: u32,
    /// The bits of its children's slots, so that asking a wide node for one that it lacks costs nothing.
    pub child_slots: u32,
}

/// Whether test code that stands among the source, as under `#[cfg(test)]`, is lowered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InlineTests {
    Keep,
    Drop,
}

#[derive(Debug)]
pub struct Tree {
    pub text: String,
    /// Byte ranges of test code among the source, whether or not it was lowered.
    pub test_ranges: Vec<Range<usize>>,
    /// Specifiers of modules that only tests import.
    pub test_imports: Vec<String>,
    /// The start of the first line where code may be missing from the tree, as after a syntax error.
    pub lost_from: Option<usize>,
    /// How many syntax errors the parser met. Rust's stops at the first.
    pub errors: usize,
    pub(super) made_up_names: String,
    pub(super) language: Language,
    pub(super) nodes: Vec<Data>,
    /// The index of each use of an import alias, in order, with that of the member or module which was imported.
    pub(super) aliases: Vec<(u32, u32)>,
    /// Each attribute with the index of the node that it stands on, in order.
    pub(super) attributes: Vec<(u32, Attribute)>,
    pub(super) file: usize,
    pub(super) first_id: usize,
}

impl Tree {
    #[inline]
    pub fn root(&self) -> Node<'_> {
        Node { tree: self, index: 0 }
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// Places the tree among others, so that [`Node::id`] is unique across them.
    pub fn number(&mut self, file: usize, first_id: usize) {
        (self.file, self.first_id) = (file, first_id);
    }
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    tree: &'a Tree,
    pub(super) index: u32,
}

impl<'a> Node<'a> {
    #[inline]
    pub(super) fn data(self) -> &'a Data {
        &self.tree.nodes[self.index as usize]
    }

    #[inline]
    pub(super) fn at(self, index: u32) -> Self {
        Self { tree: self.tree, index }
    }

    #[inline]
    pub fn id(self) -> usize {
        self.tree.first_id + self.index as usize
    }

    #[inline]
    pub fn file(self) -> usize {
        self.tree.file
    }

    pub(super) fn language(self) -> Language {
        self.tree.language
    }

    pub fn is_python(self) -> bool {
        self.language() == Language::Python
    }

    #[inline]
    pub fn root(self) -> Self {
        self.at(0)
    }

    /// The node of the same tree that has this id.
    #[inline]
    pub fn by_id(self, id: usize) -> Self {
        self.at((id - self.tree.first_id) as u32)
    }

    #[inline]
    pub fn kind(self) -> Kind {
        self.data().kind
    }

    #[inline]
    pub fn slot(self) -> Slot {
        self.data().slot
    }

    #[inline]
    pub(super) fn has(self, flag: Flag) -> bool {
        self.data().flags & flag.bit() != 0
    }

    /// Whether it is a parameter that takes all remaining arguments: `*args`, `**kwargs` or `...rest`. Also true of
    /// the name that takes the remainder in a pattern, as in `const { a, ...rest } = b`.
    pub fn is_rest(self) -> bool {
        self.has(Flag::Rest)
    }

    /// Whether it is the `Spread` in `f(**options)` or `{**options}`, or the parameter `**kwargs`.
    pub fn is_keyword_spread(self) -> bool {
        self.has(Flag::KeywordSpread)
    }

    /// Whether it is an `Assign` that also reads its target: `a += b`, `a ||= b`, `a ??= b` or `a++`.
    pub fn is_compound(self) -> bool {
        self.has(Flag::Compound)
    }

    /// Whether it stands right after JavaScript's `await`.
    pub fn is_awaited(self) -> bool {
        self.has(Flag::Awaited)
    }

    /// Whether it is a `for`, `while`, `do` or `loop`, or a comprehension.
    pub fn is_loop(self) -> bool {
        self.has(Flag::Loop)
    }

    /// Whether it is the `Declare` of `T` in `class A<T extends B>` or `def f[T: B]()`. Its binding has `B` as `Type`.
    pub fn is_type_parameter(self) -> bool {
        self.has(Flag::TypeParameter)
    }

    /// The names in this subtree that a fingerprint is made of. Baselines store fingerprints, so this leaves out syntax
    /// that the first release did not lower, such as the bound in `function f<T extends A>()`.
    pub fn fingerprinted_names(self) -> impl Iterator<Item = &'a str> {
        let counts = move |part: &Self| !part.has(Flag::Unfingerprinted) || self.has(Flag::Unfingerprinted);
        self.subtree().filter(counts).map(Self::name).filter(|name| !name.is_empty())
    }

    /// The arguments of the attributes on a Rust struct, enum, variant or field, also from inside `cfg_attr`.
    pub fn attributes(self) -> impl Iterator<Item = &'a Attribute> {
        let all = &self.tree.attributes;
        let first = all.partition_point(|&(owner, _)| owner < self.index);
        all[first..].iter().take_while(move |&&(owner, _)| owner == self.index).map(|(_, attribute)| attribute)
    }

    #[inline]
    pub fn span(self) -> Range<usize> {
        let span = &self.data().span;
        span.start as usize..span.end as usize
    }

    pub fn text(self) -> &'a str {
        self.tree.text.get(self.span()).unwrap_or_default()
    }

    /// Empty if it has none.
    #[inline]
    pub fn name(self) -> &'a str {
        let (start, end) = (self.data().name.start as usize, self.data().name.end as usize);
        let length = self.tree.text.len();
        let name = match start.checked_sub(length) {
            Some(offset) => self.tree.made_up_names.get(offset..end - length),
            None => self.tree.text.get(start..end),
        };
        name.unwrap_or_default()
    }

    /// What a finding underlines: the name, not the statement.
    pub fn focus(self) -> Range<usize> {
        let name = self.data().name.start as usize..self.data().name.end as usize;
        match self.kind() {
            Kind::String => self.span(),
            Kind::Call | Kind::Record if name.is_empty() => self.child(Slot::Callee).map_or(self.span(), Self::focus),
            _ if name.is_empty() || name.start >= self.tree.text.len() => self.span(),
            _ => name,
        }
    }

    #[inline]
    pub fn parent(self) -> Option<Self> {
        (self.index > 0).then(|| self.at(self.data().parent))
    }

    /// The parent, if this node fills that slot of it.
    #[inline]
    pub fn parent_as(self, slot: Slot) -> Option<Self> {
        self.parent().filter(|_| self.slot() == slot)
    }

    /// The ids of [`Self::subtree`].
    #[inline]
    pub fn ids(self) -> Range<usize> {
        self.id()..self.tree.first_id + self.data().end as usize
    }

    #[inline]
    pub fn contains(self, other: Self) -> bool {
        self.ids().contains(&other.id())
    }

    /// Whether it is an argument of a call that has no name.
    #[inline]
    pub fn is_positional(&self) -> bool {
        self.slot() == Slot::Argument && self.kind() != Kind::Entry
    }

    /// The arguments of a call that have no name.
    pub fn positional(self) -> impl Iterator<Item = Self> {
        self.children().filter(Self::is_positional)
    }

    /// The last name of what a call calls, or of a generic type. An import alias gives the name that it stands for.
    #[inline]
    pub fn head_name(self) -> &'a str {
        match self.kind() {
            Kind::Call | Kind::Record => self.child(Slot::Callee).map_or("", Self::head_name),
            Kind::Index => self.child(Slot::Object).map_or("", Self::head_name),
            _ => self.aliased().filter(|imported| imported.kind() != Kind::Import).unwrap_or(self).name(),
        }
    }

    /// The last name of the module that an alias stands for: `time` for `t` after `import time as t`, and `http` for
    /// `web` after `import web from "node:http"`. It does not replace the head name, which often says more, as in
    /// `import WebSocket from "ws"`.
    pub fn module_name(self) -> Option<&'a str> {
        let module = self.aliased().filter(|imported| imported.kind() == Kind::Import)?;
        last_import_name(self.tree.language, module.name()).rsplit(':').next()
    }

    /// Whether it is a use of `b` after `import { a as b }`, or after `import b from "a"` for a library.
    #[inline]
    pub fn is_alias_use(self) -> bool {
        self.aliased().is_some()
    }

    #[inline]
    fn aliased(self) -> Option<Self> {
        if !matches!(self.kind(), Kind::Name | Kind::Root) {
            return None;
        }
        let found = self.tree.aliases.binary_search_by_key(&self.index, |&(alias, _)| alias).ok()?;
        Some(self.at(self.tree.aliases[found].1))
    }

    /// What a method is called on.
    #[inline]
    pub fn receiver(self) -> Option<Self> {
        self.child(Slot::Callee).filter(|callee| callee.kind() == Kind::Member)?.child(Slot::Object)
    }

    /// The call `a.b()` for its receiver `a`.
    pub fn method_call(self) -> Option<Self> {
        self.parent_as(Slot::Object)?.parent_as(Slot::Callee)
    }

    /// The call `f(a)` or `f(name=a)` for its argument `a`.
    pub fn passed_to(self) -> Option<Self> {
        self.parent().filter(|outer| outer.kind() == Kind::Entry).unwrap_or(self).parent_as(Slot::Argument)
    }

    /// The value of a named argument or a record entry, or else the node itself.
    pub fn unnamed(self) -> Self {
        self.child(Slot::Value).filter(|_| self.kind() == Kind::Entry).unwrap_or(self)
    }

    /// The nearest function around this node, not counting the node itself.
    pub fn function(self) -> Option<Self> {
        self.upward().skip(1).find(|node| node.kind().is_function())
    }

    /// The nearest function around this node, or else its file.
    pub fn function_or_root(self) -> Self {
        self.function().unwrap_or(self.root())
    }

    /// The nearest class or `impl` around this node.
    pub fn class(self) -> Option<Self> {
        self.upward().skip(1).find(|node| node.kind().is_class())
    }

    /// The statement, field or item that this node is part of.
    pub fn statement(self) -> Self {
        let holds_statements = |kind| matches!(kind, Kind::Module | Kind::Block | Kind::Suite | Kind::Class);
        self.upward().find(|node| node.parent().is_none_or(|parent| holds_statements(parent.kind()))).unwrap_or(self)
    }

    /// Whether it is part of a type annotation.
    pub fn is_in_type(self) -> bool {
        self.upward().take_while(|node| node.slot() != Slot::Body).any(|node| node.slot() == Slot::Type)
    }

    /// The `Import` of `a`, for the `Submodule` `a.b` that Python's `from a import b` may mean.
    pub fn imported_from(self) -> Option<Self> {
        if self.kind() != Kind::Submodule {
            return None;
        }
        self.earlier().next()?.child(Slot::Object)
    }

    /// Whether it can stand before a `.` or beside any operator without parentheses.
    pub fn is_primary(self) -> bool {
        use Kind::{Call, False, Index, Member, Name, Null, Number, String, This, True};
        matches!(self.kind(), Name | This | Member | Call | Index | String | Number | True | False | Null)
    }

    /// The `B` and `C` of `A[B, C]`, for its `A`.
    pub fn type_arguments(self) -> impl Iterator<Item = Self> {
        self.parent_as(Slot::Object).into_iter().flat_map(|generic| generic.all(Slot::Key))
    }

    /// Whether it is the `b` of an import's `a as b`.
    pub fn is_import_alias(self) -> bool {
        let before = self.tree.text[..self.span().start].trim_end();
        self.kind() == Kind::Declare && before.strip_suffix("as").is_some_and(|it| it.ends_with(char::is_whitespace))
    }

    /// Whether it is a `Member` that is asked for by a string, as in Python's `getattr(a, "b")`.
    pub fn is_reflective(self) -> bool {
        self.kind() == Kind::Member && self.tree.text[..self.focus().start].ends_with(['"', '\''])
    }

    /// What a `Member` is a member of. In Python's `hasattr(a, "b")` that is the argument before it.
    pub fn member_object(self) -> Option<Self> {
        self.child(Slot::Object)
            .or_else(|| self.parent_as(Slot::Argument)?.child(Slot::Argument).filter(|_| self.is_reflective()))
    }

    /// The class `A` for the `Member` `b` in Python's pattern `A(b=1)`.
    pub fn pattern_class(self) -> Option<Self> {
        let is_field = self.is_python() && self.kind() == Kind::Member && self.member_object().is_none();
        self.parent()?.parent()?.children().next().filter(|_| is_field)
    }

    /// Whether it is part of an import or a re-export.
    pub fn is_in_import(self) -> bool {
        matches!(self.statement().kind(), Kind::Use | Kind::Glob)
    }
}

impl PartialEq for Node<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}

impl Eq for Node<'_> {}

impl PartialOrd for Node<'_> {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Node<'_> {
    #[inline]
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.id().cmp(&other.id())
    }
}

impl Hash for Node<'_> {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id().hash(state);
    }
}

/// The subtree on one line, as `Call(Callee:Name f, Argument:String x)`.
impl fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.kind())?;
        if !self.name().is_empty() {
            write!(f, " {}", self.name())?;
        }
        let children: Vec<_> = self.children().map(|child| format!("{:?}:{child:?}", child.slot())).collect();
        if children.is_empty() { Ok(()) } else { write!(f, "({})", children.join(", ")) }
    }
}
