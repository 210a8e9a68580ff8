//! Finds the state that depends on a session or on one process.

pub mod factory;
mod holders;
pub mod keyed;
pub mod process;
mod writes;

pub use writes::write_at;
