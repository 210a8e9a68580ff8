//! One place at which a matcher holds.

use super::{Confidence, Matcher, PackageId};
use crate::syntax::{Kind, Node};

#[derive(Clone, Debug)]
pub struct Hit<'a> {
    pub node: Node<'a>,
    pub matcher: &'static Matcher,
    /// The SDK package whose symbol this is, or whose call carries this wire string.
    pub package: Option<PackageId>,
    pub confidence: Confidence,
    /// The code that it selects, registers or defines.
    pub extent: Node<'a>,
    /// The value that it is given.
    pub value: Option<Node<'a>>,
    /// What a check adds to the message.
    pub detail: String,
    pub container: Option<Box<Container<'a>>>,
    /// For a call of the project's own code, the use in there.
    pub callee: Option<Box<Hit<'a>>>,
    /// The modern code that stands beside it.
    pub twin: Option<Node<'a>>,
}

#[derive(Clone, Debug)]
pub struct Container<'a> {
    pub name: String,
    pub key: String,
    pub holds: String,
    pub writes: Vec<Node<'a>>,
}

impl<'a> Hit<'a> {
    pub fn new(node: Node<'a>, matcher: &'static Matcher) -> Self {
        Self {
            node,
            matcher,
            package: None,
            confidence: matcher.confidence.unwrap_or(Confidence::High),
            extent: node,
            value: None,
            detail: String::new(),
            container: None,
            callee: None,
            twin: None,
        }
    }

    /// The code that a message quotes.
    pub fn name(&self) -> &'a str {
        let root = self.node.root();
        // `serve` alone says little, and `SseServer::serve` all.
        let class = self.node.receiver().filter(|owner| owner.name().starts_with(char::is_uppercase));
        let start = class.map_or(self.node.focus().start, |class| class.focus().start);
        match self.node.kind() {
            Kind::String if self.node.text().contains(self.node.name()) => self.node.name(),
            _ => root.text().get(start..self.node.focus().end).unwrap_or_default(),
        }
    }
}
