//! Follows a choice through the project's own enums.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::shapes::{result_of, whole};
use crate::analysis::{Idioms, Program};
use crate::syntax::{Kind, Node, Slot};

pub struct Variants<'p, 'a> {
    program: &'p Program<'a>,
    idioms: &'p Idioms,
    /// The arms and comparisons that test for each member of an enum.
    tests: OnceCell<FxHashMap<(Node<'a>, &'a str), Vec<Node<'a>>>>,
}

impl<'p, 'a> Variants<'p, 'a> {
    pub fn new(program: &'p Program<'a>, idioms: &'p Idioms) -> Self {
        Self { program, idioms, tests: OnceCell::new() }
    }

    /// Code that only picks a member of an enum also selects what is done for that member elsewhere:
    ///
    /// ```text
    /// (&Method::GET, "/mcp") => Route::Stream,    ...    Route::Stream => open_stream(request),
    /// ```
    pub fn selected_by_result(&self, code: Node<'a>) -> Vec<Node<'a>> {
        let Some(member) = self.variant(result_of(code)) else { return Vec::new() };
        let tests = self.tests.get_or_init(|| {
            let mut tests = FxHashMap::<_, Vec<_>>::default();
            for node in self.program.nodes().filter(|node| node.kind() == Kind::Member) {
                let whole = whole(self.idioms, node.parent_as(Slot::Callee).unwrap_or(node));
                let is_test = |outer: &Node| {
                    matches!(outer.kind(), Kind::Compare(_))
                        || outer.kind() == Kind::Arm && whole.slot() == Slot::Target
                };
                if let Some((test, member)) = whole.parent().filter(is_test).zip(self.variant(node)) {
                    tests.entry(member).or_default().push(test);
                }
            }
            tests
        });
        let selected =
            |&test: &Node<'a>| if test.kind() == Kind::Arm { vec![test] } else { self.program.selected_by(test) };
        tests.get(&member).into_iter().flatten().flat_map(selected).collect()
    }

    /// The enum of the project and the name of its member, for `Route::Stream`, `Route::Stream(id)` or `Some(Route::Stream)`.
    fn variant(&self, value: Node<'a>) -> Option<(Node<'a>, &'a str)> {
        match value.kind() {
            Kind::Call if self.idioms.wrappers.has_call(value) => self.variant(value.positional().next()?),
            Kind::Call | Kind::Record => self.variant(value.child(Slot::Callee)?),
            Kind::Member if value.name().starts_with(char::is_uppercase) => {
                let owner =
                    self.program.objects(value.child(Slot::Object)?).find(|owner| owner.kind() == Kind::Class)?;
                Some((owner, value.name()))
            }
            _ => None,
        }
    }
}
