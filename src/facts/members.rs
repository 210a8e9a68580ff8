//! The packages of one program, each with the SDKs that it imports.

use crate::catalog::PackageId;
use crate::load::Loaded;
use crate::syntax::Node;

pub struct Members<'a> {
    pub loaded: &'a Loaded<'a>,
    /// For each member, the SDK packages that its own and imported files import.
    pub sdks: Vec<Vec<PackageId>>,
}

impl Members<'_> {
    /// The SDK packages of the member that holds a node.
    pub fn sdks_at(&self, node: Node) -> &[PackageId] {
        &self.sdks[self.loaded.member_of(node)]
    }
}
