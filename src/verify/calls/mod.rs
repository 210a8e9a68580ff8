//! The user's own tool calls: the file that holds them, and making them in one era.

mod answers;
mod file;
mod run;
mod starter;
mod template;

pub use file::{Call, parse};
pub use run::make;
pub use starter::starter;
