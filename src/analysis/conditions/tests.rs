//! In each example `yes()` runs only if `verb` is `"GET"`, and `no()` also or only for other verbs.

use super::{Guards, Signs};
use crate::analysis::testing::Example;
use crate::syntax::{Kind, Node};

fn strings(example: &Example, text: &'static str) -> impl Iterator<Item = Node<'static>> {
    example.program.nodes().filter(move |node| node.kind() == Kind::String && node.name() == text)
}

/// Both directions must agree with the example.
fn check(path: &str, text: &str) {
    let example = Example::of(path, text);
    let calls = |name| example.program.calls().filter(move |call| call.head_name() == name).collect::<Vec<_>>();
    let marked = [calls("yes"), calls("no")].concat();
    let expected = example.places(calls("yes"));

    let tests = strings(&example, "GET").filter_map(Node::parent);
    let selected: Vec<_> = tests.flat_map(|test| example.program.selected_by(test)).collect();
    let forward = marked.iter().copied().filter(|&call| selected.iter().any(|code| code.contains(call)));
    assert_eq!(example.places(forward), expected, "forward");

    let mut guards =
        Guards::new(&example.program, Signs { values: strings(&example, "GET").collect(), ..Signs::default() });
    assert_eq!(example.places(marked.iter().copied().filter(|&call| guards.of(call).is_some())), expected, "backward");
}

#[test]
fn branches_and_negation() {
    check(
        "a.ts",
        "if (verb === 'GET') yes(1); else no(1);\nif (!(verb !== 'GET')) yes(2);\nif (verb != 'GET') no(2); else yes(3);",
    );
    check(
        "a.py",
        "if verb == 'GET' and path:\n    yes(1)\nelse:\n    no(1)\nif not verb == 'GET':\n    no(2)\nelse:\n    yes(2)\n",
    );
}

#[test]
fn early_exits() {
    check("a.ts", "function f(verb) { no(1); if (verb !== 'GET') { no(2); return; } yes(1); yes(2); }");
    check("a.py", "def f(verb):\n    if verb != 'GET' or closed:\n        raise Refused()\n    yes()\n");
    check("lib.rs", "fn f(verb: &str) { if verb != \"GET\" { return; } yes(); }");
    check("a.ts", "function f(verb) { if (verb !== 'GET' && verb !== 'POST') return; no(1); }");
    check("a.ts", "function f(verb) { if (verb !== 'GET') log(); no(1); }");
}

#[test]
fn flags_and_predicates() {
    check("a.ts", "function f(verb) { const reads = verb === 'GET'; if (!reads) return no(); yes(); }");
    check(
        "a.py",
        "def reads(verb):\n    return verb == 'GET'\ndef f(verb):\n    if reads(verb):\n        yes()\n    no()\n",
    );
    check(
        "lib.rs",
        "fn reads(verb: &str) -> bool { verb == \"GET\" } fn f(v: &str) { if reads(v) { yes(); } else { no(); } }",
    );
}

#[test]
fn a_guard_holds_through_a_long_chain_of_calls() {
    let chain: String = (0..40).map(|n| format!("function f{n}() {{ f{}(); }}\n", n + 1)).collect();
    let example = Example::of("a.ts", &format!("function f40() {{ yes(); }}\n{chain}if (verb === 'GET') f0();"));
    let mut guards =
        Guards::new(&example.program, Signs { values: strings(&example, "GET").collect(), ..Signs::default() });
    assert_eq!(guards.of(example.node(1, "yes()")).map(Node::text), Some("verb === 'GET'"));
    assert!(!example.program.was_cut_short());
}
