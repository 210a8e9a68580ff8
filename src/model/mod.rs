//! The types that every stage shares, from a file's name to the finished audit. Imports no other stage.

mod audit;
mod coverage;
mod digest;
mod explanation;
mod file;
mod finding;
mod fix;
mod gap;
mod place;
mod plan;
mod port;
mod terms;
mod verification;
pub mod wording;

pub use audit::{Audit, Item, PackageReport, SdkUse, Status, StoredState, TARGET};
pub use coverage::{Coverage, is_gone};
pub use digest::digest;
pub use explanation::{Explanation, Flow};
pub use file::{FilePath, Language, Scope, Skipped};
pub use finding::{Exposure, Finding, Related, Relation};
pub use fix::{Basis, Edit, Suggestion};
pub use gap::{Gap, GapKind};
pub use place::{Excerpt, Fault, Lines, Place};
pub use plan::{Effort, FirstStep, FirstStepKind, Phase, Plan, Route, Task, VerifiedRun};
pub use port::{Port, Remark, Rewritten};
pub use terms::{Confidence, Era, Generation, Role, Severity, StateKind, Transport};
pub use verification::{
    CallEnding, CallOutcome, Check, CheckStatus, Observation, Observed, Problem, Stranger, Verification,
};
