//! The constraints between points-to sets. For `b = a.name`, the set of `a` has the edge `Load("name", b)`.

use super::sets::SetId;

/// How values get from one set to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Flow {
    Same,
    /// Into a parameter or a field, or out of a function.
    Passed,
    /// From a type to its instances.
    Typed,
    /// Out of a container. A container also stands for what it holds.
    Element,
    /// Into a container.
    Put,
    /// Into a string.
    Formatted,
    /// Literals alone, out of a function.
    Literal,
    /// Functions and literals alone, out of a table.
    Table,
}

/// What is done with each value of a set. The `SetId` of a node also stands for that node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Edge<'a> {
    Flow(Flow, SetId),
    /// Like `Flow::Typed`, with the name of the type's first argument.
    Generic(&'a str, SetId),
    Load(&'a str, SetId),
    /// A load under a key that is not known, as in `handlers[name]`.
    LoadAny(SetId),
    /// A load of something that is then called.
    Method(&'a str, SetId),
    /// A load that got here through a base class, a spread or a glob import.
    Inherit(&'a str, SetId),
    /// `super.method`, which is the base's own and never an override.
    Super(&'a str, SetId),
    /// The value is spread, and its element at this position is passed to the set.
    Item(usize, SetId),
    Store(&'a str, Flow, SetId),
    /// The value is a record that takes the fields of the records in the set, as in `value.update(other)`.
    Merge(SetId),
    /// The value is a record whose fields go into this other record.
    MergeInto(SetId),
    /// The value is called by this node.
    Invoke(SetId),
    /// The value is given this call's arguments after the first, as in `partial(value, x)` or `value.call(this, x)`.
    Forward(SetId),
    /// The value is a function whose parameter at this position is filled from the set.
    Fill(usize, SetId),
    /// The value is a function whose result goes to the set.
    Collect(SetId),
    /// The value is returned to `call` by `function`.
    Return {
        call: SetId,
        function: SetId,
    },
    /// The value is a base of this class, directly or not.
    Extend(SetId),
    /// The value is the type that this `impl` is for.
    Implement(SetId),
    /// The value is the enum whose members this `match` tells apart.
    Enumerate(SetId),
    /// The value is what `choice` matches on when `call` runs it.
    Select {
        call: SetId,
        choice: SetId,
    },
    /// The value is what this module imports everything from.
    Glob(SetId),
}
