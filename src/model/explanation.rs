//! What the audit knows of one line. Each entry is a sentence that may quote audited text: not yet safe to print.

use super::place::Place;

#[derive(Clone, Debug, Default)]
pub struct Explanation {
    /// What each expression may be.
    pub values: Vec<String>,
    pub facts: Vec<String>,
    pub flows: Vec<Flow>,
    /// The cases that hold, before any configuration or suppression.
    pub findings: Vec<String>,
    /// The rows that nearly hold, each with the condition that is in the way.
    pub misses: Vec<String>,
}

/// The way of a value such as the session id from its source to the line.
#[derive(Clone, Debug)]
pub struct Flow {
    pub value: String,
    pub steps: Vec<Place>,
}
