//! Compares what clients were given: in the two eras of one run, and in an earlier run.

mod against;
mod canonical;
mod difference;
mod eras;
mod offers;
mod outcomes;

pub use against::against;
pub use eras::eras;
