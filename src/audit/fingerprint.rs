//! Names each finding in a way that outlasts edits elsewhere in its file.

use rustc_hash::FxHashMap;

use crate::model::{Finding, Place, digest};
use crate::project::Package;
use crate::syntax::{Kind, Node};

/// How many names and literals tell one use from another.
const SHAPE_NAMES: usize = 24;

/// Depends on neither the line nor the working directory.
pub fn of(rule: &str, package: &Package, place: &Place, anchor: &str) -> String {
    let root = package.root.absolute.ancestors().find(|above| place.file.starts_with(above));
    let path = root.and_then(|root| place.file.strip_prefix(root).ok()).unwrap_or(&place.file);
    digest(&[rule, &package.name, &path.to_string_lossy().replace('\\', "/"), anchor])
}

/// A digest of the names and literals of the call or statement around a node, whatever their layout and quotes.
/// Baselines store it, so a change here makes them forget which of two like uses is which.
pub fn shape(node: Node) -> String {
    let statement = node.statement();
    let mut within = node.upward().take_while(|&outer| statement.contains(outer) && !outer.kind().is_function());
    let whole = within.find(|outer| outer.kind() == Kind::Call).unwrap_or(statement);
    let words = |name: &str| name.chars().filter(|letter| letter.is_alphanumeric()).collect::<String>();
    let names: String = whole.fingerprinted_names().take(SHAPE_NAMES).map(words).collect();
    digest(&[&names])[..12].to_owned()
}

/// Tells equal findings apart by their order.
pub fn make_unique(findings: &mut [Finding]) {
    let mut seen = FxHashMap::<String, usize>::default();
    for finding in findings {
        let earlier = seen.entry(finding.fingerprint.clone()).or_default();
        if *earlier > 0 {
            finding.fingerprint = digest(&[&finding.fingerprint, &earlier.to_string()]);
        }
        *earlier += 1;
    }
}
