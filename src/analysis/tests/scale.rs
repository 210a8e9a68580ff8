use crate::analysis::testing::Example;

fn numbered(count: usize, part: impl Fn(usize) -> String) -> String {
    (0..count).map(part).collect()
}

/// A root that imports everything from 500 modules, each of which imports everything from the root.
fn assert_globs_resolve(extension: &str, root_line: fn(usize) -> String, module: fn(usize, usize) -> String) {
    let mut files = vec![(format!("root.{extension}"), numbered(500, root_line))];
    files.extend((0..500).map(|this| (format!("m{this}.{extension}"), module(this, (this + 1) % 500))));
    let code = Example::new(&files);
    let pings = code.program.calls().filter(|call| call.head_name() == "ping");
    assert_eq!(pings.filter(|&call| code.symbols(call) == ["sdk.Client().ping()"]).count(), 500);
    assert!(!code.program.was_cut_short());
}

#[test]
fn five_hundred_modules_joined_by_globs() {
    assert_globs_resolve(
        "rs",
        |this| format!("mod m{this}; pub use m{this}::*;\n"),
        |this, next| {
            format!("use crate::*; pub fn f{this}() -> sdk::Client {{ drop(None); f{next}().ping(); todo!() }}")
        },
    );
    assert_globs_resolve(
        "ts",
        |this| format!("export * from './m{this}'\n"),
        |this, next| {
            format!(
                "export * from './root'; import {{ Client }} from 'sdk'; import {{ c{next} }} from './root'\n\
                 export const c{this} = new Client(); c{next}.ping()"
            )
        },
    );
    assert_globs_resolve(
        "py",
        |this| format!("from m{this} import *\n"),
        |this, next| format!("from root import *\nimport sdk\nc{this} = sdk.Client()\nprint(c{next}.ping())"),
    );
}

/// `f` is given 100 plain records before and after the one in `call`.
fn among_plain_records(definitions: &str, call: &str) -> Example {
    let plain = numbered(100, |n| format!("f({{ n: {n} }}); "));
    Example::of("a.ts", &format!("{definitions}\nimport * as sdk from 'sdk'\n{plain}\n{call}\n{plain}"))
}

#[test]
fn a_full_set_still_takes_a_record_that_leads_somewhere() {
    let code = among_plain_records("function f(a) { use(a.b.c) }", "f({ b: { c: sdk.x } })");
    assert_eq!(code.symbols(code.node(1, "a.b.c")), ["sdk.x"]);
    let code = among_plain_records("function f(a) { a.run() }", "f({ run() {} })");
    assert_eq!(code.places(code.program.targets(code.node(1, "a.run()"))), ["4 run"]);
    let code = among_plain_records("function f(a) { use(a.method) }", "f({ method: 'a/b' })");
    assert_eq!(code.program.strings(code.node(1, "a.method")), ["a/b"]);
    assert!(!code.program.was_cut_short());
}

#[test]
fn a_full_set_loses_no_store_and_no_option() {
    let code = among_plain_records("function f(a) { a.c = sdk.x }", "const own = { n: 0 }; f(own); use(own.c)");
    assert_eq!(code.symbols(code.node(4, "own.c")), ["sdk.x"]);
    let code = among_plain_records("function f(a) { connect(a) }", "f({ stateless: true })");
    assert_eq!(code.program.options(code.node(1, "connect(a)"), "stateless").len(), 1);
}

#[test]
fn a_call_reaches_each_of_three_hundred_implementations() {
    let classes = numbered(300, |n| format!("class C{n} {{ m() {{}} }} f(new C{n}())\n"));
    let code = Example::of("a.ts", &format!("function f(a) {{ a.m() }}\n{classes}"));
    assert_eq!(code.program.targets(code.node(1, "a.m()")).len(), 300);
}

#[test]
fn a_walk_goes_back_through_a_long_chain() {
    let chain = numbered(2_000, |n| format!("const a{} = a{n}\n", n + 1));
    let code = Example::of("a.ts", &format!("const a0 = true; use(a2000)\n{chain}"));
    let last = code.node(1, "a2000");
    assert_eq!(code.places(code.program.sources(last)), ["1 true"]);
    assert!(!code.program.was_cut_short());
    for _ in 0..1_000 {
        code.program.sources(last);
    }
    assert!(code.program.was_cut_short());
}

#[test]
fn a_scalar_holds_no_object_and_a_list_of_scalars_does() {
    let text =
        "function f(a: string | null, b: string[], c: { [key: string]: string }) {\nuse(a, b, c) }\nf({}, [], {})";
    let code = Example::of("a.ts", text);
    assert_eq!(["a", "b", "c"].map(|name| code.program.objects(code.node(2, name)).count()), [0, 1, 1]);
}
