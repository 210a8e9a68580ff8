//! What a matcher demands of options, arguments and assigned values.

use rustc_hash::FxHashSet;

use super::checks::write_at;
use super::matcher::Expect;
use super::{Catalog, Confidence, Hit, Symbols};
use crate::analysis::{Program, Setting};
use crate::syntax::{Kind, Node, Slot};

/// The hits that one candidate amounts to: none, itself, or one for each option that it is given.
pub fn narrow<'a>(program: &Program<'a>, symbols: &Symbols, hit: Hit<'a>) -> Vec<Hit<'a>> {
    let (matcher, node) = (hit.matcher, hit.node);
    if matcher.arguments.is_some_and(|count| node.all(Slot::Argument).count() != count)
        || !matcher.lacks.is_empty() && !lacks_options(program, &hit)
        || matcher.has.iter().any(|option| program.options(node, option).is_empty())
        || matcher.answers && !answers(hit.extent)
        || matcher.inert && !is_inert(program, node)
        || matcher.drops.as_ref().is_some_and(|field| !drops(program, hit.value.unwrap_or(node), field))
    {
        return Vec::new();
    }
    let demands = [&matcher.origin, &matcher.equals, &matcher.contains, &matcher.from, &matcher.unless_from];
    let tests_value = matcher.is.is_some() || demands.iter().any(|demand| !demand.is_empty());
    if !tests_value && matcher.option.is_empty() {
        let argument = matcher.position.and_then(|position| node.positional().nth(position));
        return vec![Hit { value: argument.or(hit.value), ..hit }];
    }
    let mut settings: Vec<_> = matcher.option.iter().flat_map(|option| program.options(node, option)).collect();
    let own_value = match matcher.position {
        Some(position) => node.positional().nth(position),
        None if matcher.option.is_empty() => hit.value.or_else(|| node.positional().next()),
        None => None,
    };
    settings.extend(own_value.map(|value| Setting { site: node, value }));
    let narrowed = |Setting { site, value }| {
        let has_origin = program.symbols(value).any(|symbol| matcher.origin.contains(&symbols.meaning(symbol).path));
        if !has_origin && !matcher.origin.is_empty() {
            return None;
        }
        let confidence = accepts(program, &hit, value)?.max(hit.confidence);
        Some(Hit { node: site, extent: value, value: Some(value), confidence, ..hit.clone() })
    };
    settings.into_iter().filter_map(narrowed).collect()
}

fn accepts<'a>(program: &Program<'a>, hit: &Hit<'a>, value: Node<'a>) -> Option<Confidence> {
    let matcher = hit.matcher;
    let (upstream, sources) = (program.upstream(value), program.sources(value));
    let comes_from = |names: &[String]| upstream.iter().any(|node| names.iter().any(|name| name == node.head_name()));
    if comes_from(&matcher.unless_from) || !matcher.from.is_empty() && !comes_from(&matcher.from) {
        return None;
    }
    let has = |kind| sources.iter().any(|source| source.kind() == kind);
    let is_literal =
        |node: &Node| matches!(node.kind(), Kind::Null | Kind::True | Kind::False | Kind::String | Kind::Number);
    // A caller outside the package may fill a parameter with anything.
    let is_computed = !sources.iter().all(is_literal) || upstream.iter().any(|node| node.kind() == Kind::Parameter);
    let flag = |kind| if has(kind) { Some(Confidence::High) } else { is_computed.then_some(Confidence::Medium) };
    let mut strings = sources.iter().flat_map(|source| match source.kind() {
        Kind::Template => source.children().flat_map(|part| program.sources(part)).collect(),
        _ => vec![*source],
    });
    let is_spelled = |string: Node| {
        let text = string.name();
        string.kind() == Kind::String
            && (matcher.equals.iter().any(|wanted| wanted == text)
                || matcher.contains.iter().any(|part| has_part(text, part)))
    };
    let holds = match matcher.is {
        Some(Expect::True) => return flag(Kind::True),
        Some(Expect::False) => return flag(Kind::False),
        Some(Expect::Computed) => is_computed,
        Some(Expect::Off) => sources.iter().all(|source| source.kind() == Kind::False),
        None if !(matcher.equals.is_empty() && matcher.contains.is_empty()) => strings.any(is_spelled),
        None | Some(Expect::Set) => {
            is_computed || sources.iter().any(|source| !matches!(source.kind(), Kind::Null | Kind::False))
        }
    };
    holds.then_some(Confidence::High)
}

/// Whether a text has a part that does not end in the middle of a word.
fn has_part(text: &str, part: &str) -> bool {
    let is_cut = |at: usize| text[at + part.len()..].starts_with(char::is_alphanumeric);
    text.match_indices(part).any(|(at, _)| !part.ends_with(char::is_alphanumeric) || !is_cut(at))
}

/// Whether a call surely has none of the options that the matcher names.
fn lacks_options<'a>(program: &Program<'a>, hit: &Hit<'a>) -> bool {
    let call = hit.node;
    let is_opaque = |argument: Node<'a>| program.objects(argument).all(|object| object.kind() != Kind::Record);
    let has_unknown_spread =
        |record: Node<'a>| record.children().any(|item| item.kind() == Kind::Spread && is_opaque(item));
    let options = hit.matcher.position.and_then(|position| call.positional().nth(position));
    let is_unknown = has_unknown_spread(call)
        || options.is_some_and(|options| is_opaque(options) || program.objects(options).any(has_unknown_spread));
    !is_unknown && hit.matcher.lacks.iter().all(|option| program.options(call, option).is_empty())
}

/// Whether the code that a method selects produces something, and does not only check and throw.
fn answers(code: Node) -> bool {
    if matches!(code.kind(), Kind::Compare(_)) {
        return false;
    }
    let thrown: Vec<_> = code.subtree().filter(|node| node.kind() == Kind::Exit).take(8).collect();
    let produces = |node: Node| match node.kind() {
        Kind::Call | Kind::Record | Kind::Return | Kind::Assign | Kind::Function => true,
        Kind::Name | Kind::Member => node == code || node.slot() == Slot::Body,
        _ => false,
    };
    code.subtree().any(|node| produces(node) && thrown.iter().all(|exit| !exit.contains(node)))
}

/// Whether a function changes nothing and refuses nobody, and neither do the project's functions that it calls.
fn is_inert<'a>(program: &Program<'a>, function: Node<'a>) -> bool {
    const CALL_DEPTH: usize = 2;
    let acts = |node: Node<'a>| {
        matches!(node.kind(), Kind::Branch | Kind::Match | Kind::Return | Kind::Exit)
            || write_at(node, Catalog::builtin()).is_some()
    };
    let mut round = FxHashSet::from_iter([function]);
    for _ in 0..=CALL_DEPTH {
        let code = || round.iter().flat_map(|function| function.subtree());
        if code().any(acts) {
            return false;
        }
        round = code().filter(|node| node.kind() == Kind::Call).flat_map(|call| program.callees(call)).collect();
    }
    round.is_empty()
}

/// Whether a function only picks fields from its first parameter, and `field` is not among them.
fn drops<'a>(program: &Program<'a>, definition: Node<'a>, field: &str) -> bool {
    let picks_only = |function: Node<'a>| {
        let Some(pattern) = function.child(Slot::Parameter).and_then(|first| first.child(Slot::Target)) else {
            return false;
        };
        if function.code().to_lowercase().contains(field) {
            return false;
        }
        if pattern.kind() == Kind::Record {
            return pattern.children().all(|part| part.kind() == Kind::Entry);
        }
        let uses = function.subtree().filter(|node| node.kind() == Kind::Name && node.name() == pattern.name());
        let is_pick = |name: Node| name.parent_as(Slot::Object).is_some_and(|member| member.slot() != Slot::Callee);
        let picks: Vec<_> = uses.map(is_pick).collect();
        !picks.is_empty() && picks.into_iter().all(|is_pick| is_pick)
    };
    program.functions(definition).any(picks_only)
}
