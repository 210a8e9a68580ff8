use crate::analysis::testing::Example;

/// The values of the option `a` at a call on the last line.
fn values(path: &str, text: &str, call: &str) -> Vec<&'static str> {
    let code = Example::of(path, text);
    let settings = code.program.options(code.node(text.lines().count(), call), "a");
    settings.iter().map(|setting| setting.value.text()).collect()
}

#[test]
fn python_options_are_found_wherever_they_are_set() {
    for (text, call) in [
        ("def outer(**kw): make(b=0, **kw)\nouter(a=1)\ndef make(b, **kw): f(**kw)", "f(**kw)"),
        ("o = {}\no['a'] = 1\nf(**o)", "f(**o)"),
        ("o = dict()\no['a'] = 1\nf(**o)", "f(**o)"),
        ("o = dict({'a': 1}, b=0)\nf(**{**o})", "f(**{**o})"),
        ("o = {}\no.update(a=1)\nf(**o)", "f(**o)"),
        ("o = {}\no.update({'a': 1})\nf(**o)", "f(**o)"),
        ("def g(**o): o.setdefault('a', 1); f(**o)", "f(**o)"),
        ("import sdk\ng = functools.partial(sdk.f, a=1)\ng(b=0)", "g(b=0)"),
    ] {
        assert_eq!(values("a.py", text, call), ["1"], "{text}");
    }
}

#[test]
fn script_and_rust_options_are_found_wherever_they_are_set() {
    for (path, text, call) in [
        ("a.ts", "const d = { a: 1 }\nconst o = Object.assign({}, d, { b: 0 })\nf(o)", "f(o)"),
        ("a.ts", "const o = {}\nObject.assign(o, { a: 1 })\nf(o)", "f(o)"),
        ("a.ts", "const o = defaults()\no.a = 1\nf(o)", "f(o)"),
        ("a.ts", "g(0, { a: 1 })\nfunction g(...args) { f(...args) }", "f(...args)"),
        ("a.rs", "fn g() { let mut o = Config::default();\no.a = 1;\nf(o); }", "f(o)"),
    ] {
        assert_eq!(values(path, text, call), ["1"], "{text}");
    }
}

#[test]
fn the_options_of_another_variable_or_parameter_are_not_found() {
    assert!(values("a.ts", "function g() { const o = x(); o.a = 1 }\nconst o = x(); f(o)", "f(o)").is_empty());
    assert!(values("a.py", "g(a=1)\ndef g(a, **kw): f(**kw)", "f(**kw)").is_empty());
}
