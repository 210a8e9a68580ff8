//! Path conditions: which code runs only if a test has some outcome. It is structural, and builds no control-flow graph.
//!
//! `forward` goes from a test to the code that it selects, for HTTP verbs, dispatch and configured choices. `backward`
//! goes from code to the test that guards it, for eras. Both see through negation, early exits, flags and predicates.

mod backward;
mod exits;
mod forward;
#[cfg(test)]
mod tests;

pub use backward::{Guards, Signs};
pub use exits::exits;
