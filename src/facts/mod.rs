//! Finds the facts of the models in a resolved program, and evaluates the cases of the rules over them.

mod code;
mod conditions;
mod derive;
mod discriminants;
mod evaluate;
mod guess;
mod headers;
mod hit;
mod literals;
mod members;
mod messages;
mod names;
mod routes;
mod search;
mod shapes;
mod sources;
mod spelling;
mod state;
mod store;
mod symbols;
mod values;
mod variants;
mod wrappers;

pub use code::Code;
pub use conditions::Versions;
pub use evaluate::{Evaluator, Miss};
pub use guess::guess_receivers;
pub use hit::{Container, Hit};
pub use members::Members;
pub use sources::Tainted;
pub use store::Store;
pub use symbols::Symbols;
