use crate::analysis::testing::Example;

/// The strings of an expression on the last line.
fn strings(path: &str, text: &str, expression: &str) -> Vec<&'static str> {
    let code = Example::of(path, text);
    code.program.strings(code.node(text.lines().count(), expression))
}

#[test]
fn a_string_passes_through_calls_returns_and_fields() {
    assert_eq!(strings("a.ts", "function f() { return 'a/b' }\nf()", "f()"), ["a/b"]);
    assert_eq!(strings("a.py", "send('a/b'); send(m='a/c')\ndef send(m):\n  write(m)", "m"), ["a/b", "a/c"]);
    let frame = "function frame(m) { return { method: m } }\nframe('a/b').method";
    assert_eq!(strings("a.ts", frame, "frame('a/b').method"), ["a/b"]);
    assert_eq!(
        strings("a.rs", "fn id(m: &str) -> &str { m }\nfn f() { id(\"a/b\"); id(\"a/c\"); }", "id(\"a/b\")"),
        ["a/b"]
    );
}

#[test]
fn a_passed_string_is_no_constant() {
    let code = Example::of("a.py", "M = 'a/b'\ndef send(m):\n  write(m)\nsend(M)");
    assert_eq!(code.places(code.program.constants(code.node(4, "M"))), ["1 'a/b'"]);
    assert_eq!(code.program.constants(code.node(3, "m")).count(), 0);
}

#[test]
fn an_enum_member_has_its_own_string() {
    assert_eq!(strings("a.py", "class M(Enum):\n  A = 'a/a'\n  B = 'a/b'\nM.B.value", "M.B.value"), ["a/b"]);
    assert_eq!(strings("a.ts", "enum M { A = 'a/a', B = 'a/b' }\nuse(M.B)", "M.B"), ["a/b"]);
}

#[test]
fn a_member_selects_its_arm() {
    let rust = "enum M { A, B(u8), C { c: u8 }, D }\nconst C: &str = \"a/c\";\nimpl M { fn name(&self) -> &str {\n\
                match self { Self::A => \"a/a\", M::B(_) => \"a/b\", M::C { .. } => C, _ => \"a/z\" } } }\n\
                fn f() { send(M::A); send(M::D); }\n\
                fn send(m: M) { m.name(); M::A.name(); M::B(1).name(); (M::C { c: 1 }).name(); }";
    assert_eq!(strings("a.rs", rust, "M::A.name()"), ["a/a"]);
    assert_eq!(strings("a.rs", rust, "M::B(1).name()"), ["a/b"]);
    assert_eq!(strings("a.rs", rust, "M::C { c: 1 }).name()"), ["a/c"]);
    assert_eq!(strings("a.rs", rust, "m.name()"), ["a/a", "a/z"]);
    let script = "enum M { A = 1, B = 2 }\n\
                  function name(m) { switch (m) { case M.A: return 'a/a'; case M.B: return 'a/b' } }\nname(M.B), name(parse())";
    assert_eq!(strings("a.ts", script, "name(M.B)"), ["a/b"]);
    assert_eq!(strings("a.ts", script, "name(parse())"), ["a/a", "a/b"]);
}

#[test]
fn a_literal_type_gives_its_strings() {
    assert_eq!(strings("a.ts", "type M = 'a/a' | 'a/b'\nfunction f(m: M) {\nuse(m) }", "m"), ["a/a", "a/b"]);
    assert_eq!(strings("a.ts", "interface A { method: 'a/a' }\nconst f = (a: A) => a.method", "a.method"), ["a/a"]);
    assert_eq!(strings("a.py", "class A:\n  method: Literal['a/a']\ndef f(a: A): a.method", "a.method"), ["a/a"]);
    assert_eq!(strings("a.py", "M = Literal['a/a', 'a/b']\ndef f(m: M):\n  use(m)", "m"), ["a/a", "a/b"]);
}
