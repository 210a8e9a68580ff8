//! Finds where a tainting value such as the session id comes into a program, and follows it from there.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::code::Code;
use super::eras;
use super::hit::Hit;
use super::logs::{is_logged, makes_logger};
use super::store::Store;
use crate::analysis::{Following, Taint, field_read};
use crate::catalog::{FactKind, PackageId};
use crate::model::Confidence;
use crate::syntax::{Kind, Node, Slot};

pub struct Tainted<'a> {
    pub taint: Taint<'a>,
    /// The same from the sure sources alone, if there are others. A guess that is nearer does not hide these.
    sure: Option<Taint<'a>>,
    /// The same from the sources that no era guard keeps from modern peers, if there are others.
    unguarded: Option<Taint<'a>>,
    /// The SDK that gives each source, and how sure it is.
    sources: FxHashMap<Node<'a>, (Option<PackageId>, Confidence)>,
}

impl<'a> Tainted<'a> {
    /// The sources are the values that an SDK gives the type `$name`, and the hits of `carries name`.
    pub fn new(code: Code<'_, 'a>, store: &Store<'a>, name: &'static str) -> Self {
        let (program, type_name) = (code.program, format!("${name}"));
        let mut sources = Vec::new();
        let is_anywhere = code.symbols.has(&type_name);
        for node in program.nodes().take_while(|_| is_anywhere) {
            for symbol in program.symbols(node) {
                let name = code.symbols.name_of(symbol);
                if name.path == type_name && program.introduces(node, symbol) {
                    // `let id: SessionId = ...`
                    let declared = node.child(Slot::Target).filter(|_| node.kind() == Kind::Binding);
                    sources.push((declared.unwrap_or(node), (name.package, name.confidence())));
                }
            }
        }
        for hit in store.hits(FactKind::Carries.of(name)) {
            // `f"?session_id={id}"`, and `format!("{}?session_id={}", path, id)` with its arguments at the end.
            let template = hit.node.parent().filter(|outer| outer.kind() == Kind::Template);
            let formatted =
                template.and_then(|_| hit.node.later().take_while(|part| part.kind() != Kind::String).last());
            let is_read = hit.positions.is_none() && matches!(hit.node.kind(), Kind::Name | Kind::Member);
            let nodes = hit
                .value
                .or(formatted)
                .filter(|_| !is_read)
                .map_or(vec![hit.extent], |written| code.tracker.origins(written));
            sources.extend(nodes.into_iter().map(|node| (node, (hit.package, hit.confidence))));
        }
        let taint = code.tracker.follow(sources.iter().map(|&(node, _)| node), Following::Derived);
        let sure: Vec<_> =
            sources.iter().filter(|(_, (_, it))| *it == Confidence::High).map(|&(node, _)| node).collect();
        let sure = (sure.len() < sources.len()).then(|| code.tracker.follow(sure, Following::Derived));
        let mut guards = eras::guards(program, store);
        let open: Vec<_> = sources.iter().map(|&(node, _)| node).filter(|&node| guards.of(node).is_none()).collect();
        let unguarded = (open.len() < sources.len()).then(|| code.tracker.follow(open, Following::Derived));
        // Of the sources at one node, the last stays.
        sources.sort_by_key(|&(_, (package, confidence))| (Reverse(confidence), package));
        Self { taint, sure, unguarded, sources: sources.into_iter().collect() }
    }

    /// The source of a tainted node, if all of its sources stand behind era guards.
    pub fn guarded_source(&self, node: Node<'a>) -> Option<Node<'a>> {
        let is_guarded = self.unguarded.as_ref()?.distance_as_key(node).is_none();
        self.taint.flow_to(node).first().copied().filter(|_| is_guarded)
    }

    /// The SDK and the confidence of the source that is nearest to a tainted node.
    pub fn source_of(&self, node: Node<'a>) -> (Option<PackageId>, Confidence) {
        let sure = self.sure.as_ref().filter(|sure| sure.distance_as_key(node).is_some());
        let source = sure.unwrap_or(&self.taint).flow_to(node).first().and_then(|source| self.sources.get(source));
        source.copied().unwrap_or((None, Confidence::High))
    }
}

/// The reads of the project's own fields and getters that hold a tainted value itself: `context.session_id`.
pub fn reads<'a>(code: Code<'_, 'a>, tainted: &Tainted<'a>) -> Vec<Hit<'a>> {
    let is_own = |node: &Node<'a>| {
        field_read(code.program, *node)
            .is_some_and(|(_, object)| code.program.objects(object).any(|it| it.kind().is_class()))
    };
    let reads = tainted.taint.nodes().filter(is_own);
    reads
        .map(|node| Hit { package: tainted.source_of(node).0, confidence: Confidence::Medium, ..Hit::new(node) })
        .collect()
}

/// The calls that take a tainted value where it is not followed: `jobs.enqueue(sid)`, `emitter.emit("opened", { sid })`.
pub fn losses<'a>(code: Code<'_, 'a>, tainted: &Tainted<'a>) -> Vec<Hit<'a>> {
    let Code { program, catalog, .. } = code;
    let (idioms, spellings) = (&catalog.idioms, &catalog.spellings);
    let is_understood = |call: Node<'a>| {
        let name = call.head_name();
        !program.targets(call).is_empty()
            || !program.constructed(call).is_empty()
            || !is_of_local(code, call) && call.all(Slot::Callee).any(|callee| program.symbols(callee).next().is_some())
            || [&idioms.wrappers, &idioms.serializers, &idioms.record_makers, &idioms.truth_calls]
                .iter()
                .any(|names| names.has_call(call))
            || [&idioms.same, &idioms.defaults, &idioms.membership, &idioms.lookups, &spellings.getters]
                .iter()
                .any(|names| names.has(name))
            || idioms.is_about_failure(call)
            || is_logged(code, call)
            || makes_logger(code, call)
    };
    let taint = tainted.unguarded.as_ref().unwrap_or(&tainted.taint);
    let arguments = taint.holders().filter(|&node| taint.distance_as_key(node).is_some());
    let calls = arguments.filter_map(|node| Some((node, node.passed_to()?)));
    let lost = calls.filter(|&(_, call)| !is_understood(call));
    lost.map(|(node, call)| Hit { detail: node.text().to_owned(), ..Hit::new(call) }).collect()
}

/// Whether a call is of a parameter or a local variable, which may hold any callback.
pub fn is_of_local<'a>(code: Code<'_, 'a>, call: Node<'a>) -> bool {
    call.child(Slot::Callee).is_some_and(|callee| callee.kind() == Kind::Name && !code.program.is_imported(callee))
}
