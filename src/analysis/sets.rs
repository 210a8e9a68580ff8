//! Points-to sets: how one is named, and what it may hold.

use super::library::Symbol;
use crate::syntax::{Kind, Node};

/// Fields that no code can name.
pub const BASES: &str = "<bases>";
pub const RETURNED: &str = "<returned>";
pub const ELEMENTS: &str = "<elements>";

/// The names of the places in a tuple that are told apart. The others are only among its [`ELEMENTS`].
pub const POSITIONS: [&str; 8] = ["0", "1", "2", "3", "4", "5", "6", "7"];

/// Names a points-to set. A node's set has the node's id. Those of variables and fields come after all nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SetId(pub u32);

impl SetId {
    pub fn of(node: Node) -> Self {
        Self(node.id() as u32)
    }
}

/// A value in eight bytes: nodes are given by id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Packed {
    Module(u32),
    Class(u32),
    /// A record or a list: a literal, a rest parameter, or a call such as `dict()`.
    Data(u32),
    Function(u32),
    /// A literal, where it stands or under the name of a constant.
    Text(u32),
    /// A literal that has gone through a call or a field, or a literal type.
    PassedText(u32),
    Library(Symbol),
    Foreign,
    /// Stands for whatever a parameter is given, to show whether its function returns that.
    Parameter(u32),
    /// Travels with the `f` of the call `partial(f, x)`, to show that a parameter is filled already.
    Partial(u32),
    /// Travels with an enum's member, to show which arm of a `match` it selects.
    Arm(u32),
}

/// The groups of values that queries ask for.
#[derive(Clone, Copy)]
pub enum ValueKind {
    Class,
    Function,
    Text,
    Library,
    Other,
}

impl ValueKind {
    #[inline]
    pub fn bit(self) -> u8 {
        1 << self as u8
    }
}

/// A value in a points-to set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pointee {
    pub value: Packed,
    /// It came from one of the function's callers, and must not be returned to the others.
    pub from_argument: bool,
}

impl Packed {
    pub fn of(node: Node) -> Self {
        let id = node.id() as u32;
        match node.kind() {
            Kind::Module => Self::Module(id),
            Kind::Class | Kind::Impl => Self::Class(id),
            Kind::Record | Kind::List | Kind::Parameter | Kind::Call => Self::Data(id),
            Kind::String | Kind::Number => Self::Text(id),
            _ => Self::Function(id),
        }
    }

    #[inline]
    pub fn kind(self) -> ValueKind {
        match self {
            Self::Class(_) => ValueKind::Class,
            Self::Function(_) => ValueKind::Function,
            Self::Text(_) | Self::PassedText(_) => ValueKind::Text,
            Self::Library(_) => ValueKind::Library,
            _ => ValueKind::Other,
        }
    }

    /// The id of a class, a record or a list.
    pub fn object(self) -> Option<u32> {
        if let Self::Class(id) | Self::Data(id) = self { Some(id) } else { None }
    }

    pub fn symbol(self) -> Option<Symbol> {
        if let Self::Library(symbol) = self { Some(symbol) } else { None }
    }
}
