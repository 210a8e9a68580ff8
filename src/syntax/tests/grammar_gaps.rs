//! Valid syntax that a grammar lacks is lowered whole. Anything else that it cannot read is noted with its line.

use super::{lowered, try_tree};

/// The line from which code may be missing.
fn lost_line(file: &str, text: &str) -> Option<usize> {
    try_tree(file, text).unwrap().lost_from.map(|at| text[..at].matches('\n').count() + 1)
}

/// Each text must lose nothing, and lower as its plainer spelling does.
fn assert_same(file: &str, pairs: &[(&str, &str)]) {
    for (text, plain) in pairs {
        assert_eq!(lost_line(file, text), None, "{text}");
        assert_eq!(lowered(file, text), lowered(file, plain), "{text}");
    }
}

/// Each text must lose nothing, and leave a function after it intact.
fn assert_read(file: &str, texts: &[&str]) {
    let function = match file {
        "a.py" => "def later(a): kept(a)",
        "a.rs" => "fn later(a: A) { kept(a); }",
        _ => "function later(a) { kept(a) }",
    };
    for text in texts {
        let text = format!("{text}\n{function}\n");
        assert_eq!(lost_line(file, &text), None, "{text}");
        assert!(lowered(file, &text).ends_with(&lowered(file, function)), "{text}");
    }
}

#[test]
fn using_declares() {
    assert_same(
        "a.ts",
        &[
            ("using a = f()", "const a = f()"),
            ("async function g() { await using a = f(), b = h() }", "async function g() { const a = f(), b = h() }"),
            ("await using a: A = f()", "const a: A = f()"),
            ("for (using a of b) c(a)", "for (const a of b) c(a)"),
            ("for await (await using a of b) c(a)", "for await (const a of b) c(a)"),
        ],
    );
    assert_eq!(lowered("a.js", "using(a)"), "Call(Callee:Name using, Argument:Name a)");
    assert_eq!(lowered("a.js", "f('using b = c')"), "Call(Callee:Name f, Argument:String using b = c)");
}

#[test]
fn type_imports_and_import_attributes() {
    assert_same(
        "a.ts",
        &[
            ("import type A, { type B as C } from 'm'", "import A, { B as C } from 'm'"),
            ("import type * as a from 'm'", "import * as a from 'm'"),
            ("import type A = require('m')", "import A = require('m')"),
            ("export import A = require('m')", "import A = require('m')"),
            ("import type A = B.C", "import A = B.C"),
            ("export type { A } from 'm'", "export { A } from 'm'"),
            ("export type * from 'm'", "export * from 'm'"),
            ("export type * as a from 'm'", "export * as a from 'm'"),
            ("import a from 'm' with { type: 'json' }", "import a from 'm'"),
            ("import a from 'm' assert { type: 'json' }", "import a from 'm'"),
            ("export { a } from 'm' with { type: 'json' }", "export { a } from 'm'"),
            ("export * from 'm' with {\n  type: 'json',\n}\nf()", "export * from 'm'\nf()"),
            ("import defer * as a from 'm'", "import * as a from 'm'"),
            ("import source a from 'm'", "import a from 'm'"),
            ("f(import.defer('m'))", "f(import('m'))"),
            ("let a: import('m').A[]", "let a: import('m').A"),
            ("let a: import('m', { with: { b: 'c' } }).A[]", "let a: import('m').A"),
        ],
    );
    assert_eq!(lowered("a.ts", "import A = B.C"), "Use(Target:Declare A, Value:Member C(Object:Name B))");
    let imported = "Member A(Object:Or(Item:Import m, Item:Member default(Object:Import m)))";
    assert_eq!(
        lowered("a.ts", "let a: import(\"m\").A<B>"),
        format!("Binding(Target:Declare a, Type:Index(Object:{imported}, Key:Name B))")
    );
    assert_eq!(lowered("a.ts", "a as import('m').A"), format!("Cast(Value:Name a, Type:{imported})"));
}

#[test]
fn other_recent_typescript() {
    assert_read(
        "a.ts",
        &[
            "let a: keyof import('m').A, b: import('m').A['b'];",
            "const a = await f<typeof import('m')>(), b = { ...(override['c'] as D) };",
            "interface A<in T, out U, in out V> {}",
            "class A { static accessor b = 1; accessor = 2; static [key: string]: B }",
            "abstract class A { abstract override b: B; protected abstract accessor c: C; readonly declare d: D }",
            "interface A {\n  abstract: string\n  in: string\n}",
            "interface A {\n  <T>(a: T): B\n  <T extends C<D>>(\n    a: T\n  ): E\n}",
            "type A = [symbol: string, number?: number];",
            "for (let i = 0; i < unique.length; i++) {}",
            "declare module 'a' {\n  global {\n    interface A {}\n  }\n}",
            "sql<{ a: string }[]>`b`;",
            "const a = /[[a]/]/v, b = c satisfies D, e = f<G>;",
            "function f<const T>(a): asserts a is T {}",
            "export @a class B { static { c() } }",
        ],
    );
    assert_read("a.tsx", &["const a = <a href=\"?b=1&c=2\">d & e, f / g</a>;", "<a b=\"&\" />;"]);
    assert!(lowered("a.tsx", "<a>b & c</a>; d && e").ends_with("And(Item:Name d, Item:Name e)"));
}

#[test]
fn python_lines_inside_brackets_have_any_indentation() {
    let plain = "def f():\n    a = [b.c + d for e in g]\n    h()\n";
    assert_same(
        "a.py",
        &[
            ("def f():\n    a = [b.c +\n  d for e in g]\n    h()\n", plain),
            ("def f():\n    a = [b.\nc + d for e in\n# it's (\ng]\n    h()\n", plain),
            ("def f():\r\n    a = [b.c + \\\r\n d for e in\r\ng]\r\n    h()\r\n", plain),
            (
                "def f():\n    a = '''(\n#''' + ('#' +\n'\\')')\n    h()\n",
                "def f():\n    a = '''(\n#''' + ('#' + '\\')')\n    h()\n",
            ),
            ("class A:\n  @b\n# c\n  def f(): d()\n", "class A:\n  @b\n  def f(): d()\n"),
        ],
    );
}

#[test]
fn python_aliases_and_type_parameters() {
    assert_eq!(lowered("a.py", "type A = B[C]"), "Binding(Target:Declare A, Type:Index(Object:Name B, Key:Name C))");
    assert_same(
        "a.py",
        &[
            ("type A[T = int] = B[T]", "type A[T] = B[T]"),
            ("def f[T: A = B[C, D], *U = *tuple[int], **P = [E]](a: T): g()", "def f[T: A](a: T): g()"),
            ("class A[\n  T = 'a]',\n](B): c = 1", "class A(B): c = 1"),
            ("lazy import a\nif b:\n  lazy from c import d", "import a\nif b:\n  from c import d"),
            ("type(a).b[c] = 'd.e'", "a.b[c] = 'd.e'"),
        ],
    );
    assert_read(
        "a.py",
        &[
            "a = t'{b}', f\"{c[\"d\"]!r:>{e}}\"",
            "try: a\nexcept* B: c",
            "try: a\nexcept B, C: d",
            "with (a as b, c as d,): e[*f]",
            "def f(a, /, *b: *C): pass",
        ],
    );
}

#[test]
fn a_bound_is_the_type_of_its_parameter_and_no_part_of_a_fingerprint() {
    for (file, text) in [("a.py", "def f[T: A, U](b: T): c"), ("a.ts", "function f<T extends A, U>(b: T) { c }")] {
        assert!(lowered(file, text).starts_with("Function f(Item:Other(Item:Binding(Target:Declare T, Type:Name A))"));
        let tree = try_tree(file, text).unwrap();
        assert_eq!(tree.root().fingerprinted_names().collect::<Vec<_>>(), ["f", "b", "T", "c"]);
    }
}

#[test]
fn recent_rust() {
    assert_read(
        "a.rs",
        &[
            "fn f() { if let A(b) = c && let D(e) = b && e {} let G(h) = i else { return }; }",
            "fn f() -> impl A + use<> { async || c\"b\"; &raw const d; const { 1 } }",
            "unsafe extern \"C\" { pub safe fn a(); safe static B: C; }\n#[unsafe(no_mangle)] fn d() {}",
            "#!/usr/bin/env cargo\n---\n[package]\nname = 'it' # it's\n---",
        ],
    );
    for expression in ["0..kept()", "[kept(); 2]", "&raw const *kept()", "try { kept() }"] {
        assert!(lowered("a.rs", &format!("fn f() {{ g({expression}); }}")).contains("Name kept"), "{expression}");
    }
}

#[test]
fn a_rust_syntax_error_spares_the_items_that_have_braces_inside() {
    for item in [
        "use a::{b, c::{d, e}};",
        "pub use {a::b, c};",
        "const A: B = B { c: 1 };",
        "static A: B = B { c: 1 }.d();",
        "fn a() { let B { c } = d; }",
    ] {
        let intact = lowered("a.rs", item);
        assert!(lowered("a.rs", &format!("{item}\nfn z() {{ let x = ; }}")).starts_with(&intact), "{item}");
        assert!(lowered("a.rs", &format!("fn z() {{ let x = ; }}\n{item}")).ends_with(&intact), "{item}");
        assert!(lowered("a.rs", &format!("<<<<<<< HEAD\n{item}")).ends_with(&intact), "{item}");
    }
    let body = lowered("a.rs", "fn a() { use b::{c}; let x = ; let D { e } = c; }");
    assert!(body.contains("Use(Target:Declare c") && body.contains("Target:Declare e"), "{body}");
}

#[test]
fn what_cannot_be_read_is_noted_with_its_line() {
    for (file, text, line) in [
        ("a.ts", "a();\nb();\nconst = ;\nc();", 3),
        ("a.ts", "a();\nfunction b() {\n", 2),
        ("a.ts", "export type * from 'm';\nlet = = 1;", 2),
        ("a.js", "a();\nopaque type B = C;", 2),
        ("a.py", "a()\n\nb = = 1\n", 3),
        ("a.py", "a()\nb(1, [\nc()\n", 2),
        ("a.rs", "use a::{b};\nfn c() {\n    let d = ;\n}", 3),
        ("a.rs", "fn a() {}\n\nfn b() { ( }\n", 3),
        ("a.rs", "fn a() {}\nconst B: C =\n\n", 2),
        ("a.rs", "fn a() {}\nmacro b() { c() }", 2),
    ] {
        assert_eq!(lost_line(file, text), Some(line), "{text}");
    }
}
