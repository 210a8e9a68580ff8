//! Tests of the points-to analysis and its queries, below the level of a rule.

mod calls;
mod constants;
mod declarations;
mod options;
mod scale;
