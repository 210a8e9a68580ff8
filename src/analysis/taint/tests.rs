//! In each example `source()` is tainted, and so is the argument of `yes(..)`. That of `no(..)` is not.

use super::{Following, Tracker};
use crate::analysis::testing::Example;

fn check_with(following: Following, path: &str, text: &str) {
    let example = Example::of(path, text);
    let calls = |name| example.program.calls().filter(move |call| call.head_name() == name);
    let taint = Tracker::new(&example.program).follow(calls("source"), following);
    let is_tainted =
        |call: &crate::syntax::Node<'static>| taint.distance_as_key(call.positional().next().unwrap()).is_some();
    assert!(calls("yes").count() + calls("no").count() > 0);
    let missed = example.places(calls("yes").filter(|call| !is_tainted(call)));
    let extra = example.places(calls("no").filter(is_tainted));
    assert!(missed.is_empty() && extra.is_empty(), "missed {missed:?}, and tainted {extra:?}");
}

fn check(path: &str, text: &str) {
    check_with(Following::Derived, path, text);
}

#[test]
fn an_unknown_call_passes_taint_on() {
    check(
        "a.ts",
        r#"const s = source();
        yes(s.toUpperCase()); yes(hash("sha1").update(s).digest()); yes(`cart:${s}`); yes("a" + s); yes([1, s].join(":"));
        yes(s.split("-")[0]); yes(JSON.stringify({ s })); yes(s ?? "none"); yes(await encrypt(s));
        no(s.length); no(s === "a"); no(users.get(s)); no(users[s]); no(users.has(s)); no(s.startsWith("a")); no(!s);"#,
    );
    check(
        "a.py",
        "s = source()\nyes('c:%s' % s)\nyes('c:{}'.format(s))\nyes(s[:8])\nyes(':'.join([s, 'a']))\nyes(root / s)\n\
         yes((s, 1))\nno(len(s))\nno(s in users)\nno(isinstance(s, str))\n",
    );
    check(
        "lib.rs",
        r#"fn f() { let s = source(); yes(Uuid::parse_str(&s).unwrap()); yes(format!("c:{s}")); no(s.is_empty());
        yes(s.and_then(|v| v.to_str().ok()).map(String::from)); if let Some(id) = s { yes(id); } no(s.map(|_| 1)); }"#,
    );
}

#[test]
fn a_value_is_not_what_is_made_from_it() {
    check_with(
        Following::Value,
        "a.ts",
        "const s = source(); yes(s ?? 1); yes(String(s)); no(digest(s)); no(`a${s}`);",
    );
}

#[test]
fn a_local_has_its_latest_assignment() {
    check(
        "a.ts",
        "function f(a) { let k = a; no(k); k = source(); yes(k); if (a) { k = 1; no(k); } yes(k); k = a; no(k); }",
    );
    check("a.py", "def f(a):\n    k = source()\n    yes(k)\n    k = k + 'a'\n    yes(k)\n    k = a\n    no(k)\n");
    check("a.ts", "function f(a) { let k; while (a) { yes(k); k = source(); } const later = () => yes(k); k = 1; }");
    check("lib.rs", "fn f(a: u8) { let k = source(); yes(k); let k = a; no(k); }");
}

#[test]
fn each_caller_of_a_helper_gets_its_own_result() {
    check(
        "a.ts",
        "function key(a) { return inner(a).trim(); } function inner(b) { return `k:${b}`; } function get() { return source(); }
        yes(key(source())); no(key('sku')); yes(get()); function again(n, s) { return n ? again(n - 1, s) : s; }
        yes(again(3, source())); no(again(3, 'a'));",
    );
}

#[test]
fn distance_drops_nothing() {
    let chain: String = (0..40).map(|n| format!("function f{n}(a) {{ f{}(a); }}\n", n + 1)).collect();
    let example = Example::of("a.ts", &format!("function f40(last) {{ use(last); }}\n{chain}f0(source());"));
    let calls = |name| example.program.calls().filter(move |call| call.head_name() == name);
    let taint = Tracker::new(&example.program).follow(calls("source"), Following::Derived);
    let sink = calls("use").next().unwrap().positional().next().unwrap();
    assert_eq!(taint.distance(sink), Some(41));
    assert_eq!(taint.flow_to(sink).first().unwrap().text(), "source()");
}

#[test]
fn fields_and_positions_are_told_apart() {
    check(
        "a.ts",
        "const r = { id: source(), sku: 1 }; yes(r.id); no(r.sku); yes(r['id']); const { id, sku } = r; yes(id); no(sku);
        const copy = { ...r }; yes(copy.id); const [a, b] = [1, source()]; no(a); yes(b);
        const deep = { a: { b: { c: { d: { e: source(), f: 1 } } } } }; yes(deep.a.b.c.d.e); no(deep.a.b.c.d.f);",
    );
    check(
        "a.py",
        "def save(**kw):\n    inner(**kw)\ndef inner(sid, n):\n    yes(sid)\n    no(n)\nsave(sid=source(), n=1)\n",
    );
    check(
        "lib.rs",
        "fn make() -> (String, u8) { (source(), 1) } fn f() { let (id, n) = make(); yes(id); no(n); yes(make().0); }",
    );
}

#[test]
fn instances_are_told_apart_by_where_they_are_made() {
    check(
        "a.ts",
        "class Box { constructor(public v: string) {} show() { yes(this.v); } get value() { return this.v; } }
        const a = new Box(source()); const b = new Box('sku'); yes(a.v); no(b.v); yes(a); no(b); yes(a.value);",
    );
    check(
        "a.py",
        "@dataclass\nclass Who:\n    id: str\n    n: int\nw = Who(source(), 1)\nyes(w.id)\nno(w.n)\nyes(w)\nno(Who('a', 1).id)\n",
    );
    check(
        "lib.rs",
        "struct Key(String); struct S { id: String, n: u8 } impl S { fn show(&self) { yes(self.id.clone()); no(self.n); } }
        fn f() { yes(Key(source())); S { id: source(), n: 1 }.show(); }",
    );
}

#[test]
fn it_outlasts_a_call_in_variables_containers_and_request_storage() {
    check(
        "a.ts",
        "let current; const all = []; const storage = new AsyncLocalStorage();
        function start(req) { current = source(); all.push(source()); storage.run({ id: source() }, next); req.sessionId = source(); req.id = source(); }
        function later(request, user) { yes(current); for (const id of all) yes(id); yes(storage.getStore().id); yes(request.sessionId); no(user.id); }",
    );
    check(
        "a.py",
        "current = ContextVar('c')\ndef start():\n    current.set(source())\ndef later():\n    yes(current.get())\n",
    );
}

#[test]
fn a_written_value_is_a_source_where_it_was_made() {
    let example = Example::of(
        "a.ts",
        "function mint() { return uuid(); }\nfunction reply(id) { header(id); }\n\
         function open() { const own = mint(); keep(own); reply(own); }\nkeep(mint());",
    );
    let tracker = Tracker::new(&example.program);
    let written = example.node(2, "header(id)").positional().next().unwrap();
    let taint = tracker.follow(tracker.origins(written), Following::Derived);
    let kept = example.program.calls().filter(|call| call.head_name() == "keep").flat_map(|call| call.positional());
    assert_eq!(example.places(kept.filter(|&key| taint.distance(key).is_some())), ["3 own"]);
}

#[test]
fn other_forms_of_assignment_hide_a_value_too() {
    check("a.ts", "function f(a) { let k = source(); if (a) { k = 1; } else { k = 2; } no(k); }");
    check("a.ts", "function f(a) { let k = 1; if (a) { k = source(); } else { k = 2; } yes(k); }");
    check(
        "a.py",
        "def f(a):\n    k = source()\n    k, n = a\n    no(k)\n    k = source()\n    for k in a:\n        no(k)\n    yes(k)\n",
    );
}

#[test]
fn an_error_that_names_the_source_taints_no_result() {
    check(
        "lib.rs",
        r#"fn find(s: String) -> Result<u8> { if bad() { return Err(format!("{s}")); } Ok(1) }
        fn f(sku: &str) { let s = source(); no(sku.parse().with_context(|| format!("{s}"))); no(sku.ok_or(s)); no(find(s)); }"#,
    );
    check("a.ts", "const s = source(); no(new Error(s)); no(typeof s);");
}

#[test]
fn it_goes_into_a_hasher_and_out_of_a_generator() {
    check("a.py", "def f():\n    h = sha256()\n    h.update(source())\n    yes(h.hexdigest())\n");
    check("a.py", "def keys():\n    yield source()\nfor k in keys():\n    yes(k)\n");
}

#[test]
fn a_value_with_ever_more_tainted_parts_reaches_a_bound_that_says_so() {
    let branches: String = (0..60).map(|n| format!("if (n == {n}) return wrap({{ k{n}: x }}, n - 1);\n")).collect();
    let example = Example::of("a.ts", &format!("function wrap(x, n) {{ {branches} return x; }} wrap(source(), 9);"));
    assert!(!example.program.was_cut_short());
    Tracker::new(&example.program).follow([example.node(61, "source()")], Following::Derived);
    assert!(example.program.was_cut_short());
}

#[test]
fn instances_from_a_factory_are_told_apart_through_their_methods() {
    check(
        "lib.rs",
        "struct W { v: String } impl W { fn new(v: String) -> Self { W { v } } fn get(&self) -> String { self.v.clone() } }
        fn f() { let a = W::new(source()); let b = W::new(sku()); yes(a.get()); no(b.get()); yes(a.v); no(b.v); }
        fn g(any: &W) { yes(any.get()); }",
    );
}

#[test]
fn a_library_may_return_a_copy_of_a_record() {
    check("a.ts", "const r = Schema.parse({ id: source(), n: 1 }); yes(r.id); no(r.n);");
    check("a.ts", "const m = new Map(); m.set(sku, source()); for (const k of m.keys()) no(k);");
}
