//! Answers what each value is and where it came from, across files. Knows no parser and no SDK.
//!
//! The core is an inclusion-based points-to analysis. Every expression, variable and field has a points-to set.
//! `constraints` joins the sets with edges, and `solver` moves values along them until nothing changes. Statement order
//! is ignored, and a class stands for all its instances. The other modules are queries of the solved [`Program`].

mod binder;
mod call_constraints;
mod call_graph;
mod callees;
mod calls;
mod conditions;
mod constants;
mod constraints;
mod declarations;
mod edges;
mod globs;
mod graph;
mod holders;
mod idioms;
mod invocations;
mod library;
mod members;
mod options;
mod overflow;
mod patterns;
mod program;
mod reach;
mod readings;
mod referrers;
mod scopes;
mod selectors;
mod sets;
mod sketch;
mod solver;
mod taint;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;
mod upstream;

pub use binder::{Argument, Passing};
pub use conditions::{Guards, Signs, exits};
pub use holders::Holder;
pub use idioms::{Idioms, Names};
pub use library::{Callback, Libraries, Link, Symbol};
pub use options::Setting;
pub use program::{Program, Value};
pub use reach::{Closures, Reach};
pub use taint::{Following, Taint, Tracker, field_read};
