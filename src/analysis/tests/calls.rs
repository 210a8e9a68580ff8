use crate::analysis::testing::Example;

/// Each argument of a call as `value -> target`, with how it is passed unless it is passed whole.
fn bound(code: &Example, line: usize, call: &str) -> Vec<String> {
    let arguments = code.program.arguments(code.node(line, call)).into_iter();
    let described =
        arguments.map(|it| format!("{} -> {} {:?}", it.value.text(), code.places([it.target])[0], it.passing));
    described.map(|text| text.trim_end_matches(" Whole").to_owned()).collect()
}

fn targets(code: &Example, line: usize, call: &str) -> Vec<String> {
    code.places(code.program.targets(code.node(line, call)))
}

#[test]
fn python_binds_positions_names_rests_and_spreads() {
    let code =
        Example::of("a.py", "def f(a, b, *c, d, **e): pass\nf(1, 2, 3, d=4, x=5)\nf(1, *p, d=4, **q)\nf(b=1, a=2)");
    assert_eq!(
        bound(&code, 2, "f(1, 2, 3, d=4, x=5)"),
        ["1 -> 1 a", "2 -> 1 b", "3 -> 1 *c IntoRest", "4 -> 1 d", "5 -> 1 **e IntoRest"]
    );
    assert_eq!(
        bound(&code, 3, "f(1, *p, d=4, **q)"),
        ["1 -> 1 a", "p -> 1 b FromElements", "p -> 1 *c", "4 -> 1 d", "q -> 1 b FromFields", "q -> 1 **e"]
    );
    assert_eq!(bound(&code, 4, "f(b=1, a=2)"), ["1 -> 1 b", "2 -> 1 a"]);
}

#[test]
fn values_keep_their_place_through_rests_and_spreads() {
    let python = "import sdk\ndef inner(a, b, c):\n  use(a, b, c)\ndef outer(*p, **q): inner(*p, **q)\nouter(sdk.x, sdk.y, c=sdk.z)";
    let script = "import * as sdk from 'sdk'\nfunction inner(a, b, c) {\n  use(a, b, c) }\n\
                  function outer(...p) { inner(...p) }\nouter(sdk.x, sdk.y, sdk.z)";
    for code in [Example::of("a.py", python), Example::of("a.ts", script)] {
        assert_eq!(["a", "b", "c"].map(|name| code.symbols(code.node(3, name))), [["sdk.x"], ["sdk.y"], ["sdk.z"]]);
    }
}

#[test]
fn python_classes_imply_constructors() {
    let text = "\
@dataclass
class A:
    n: ClassVar[int] = 0
    a: str
    cache: dict = field(init=False)
@dataclass
class B(A):
    b: str
class M(BaseModel):
    session_id: str = Field(alias='sessionId')
class T(NamedTuple):
    t: str
@attr.s
class R:
    _r = attr.ib()
class E(Exception):
    code: int
B(1, 2), M(sessionId=1), T(1), R(r=1), E('text')";
    let code = Example::of("a.py", text);
    assert_eq!(bound(&code, 18, "B(1, 2)"), ["1 -> 4 a", "2 -> 8 b"]);
    assert_eq!(bound(&code, 18, "M(sessionId=1)"), ["1 -> 10 session_id"]);
    assert_eq!(bound(&code, 18, "T(1)"), ["1 -> 12 t"]);
    assert_eq!(bound(&code, 18, "R(r=1)"), ["1 -> 15 _r"]);
    assert!(bound(&code, 18, "E('text')").is_empty());
    assert_eq!(code.places(code.program.constructed(code.node(18, "B(1, 2)"))), ["7 B"]);
}

#[test]
fn an_implied_constructor_fills_the_field() {
    for (path, text, read) in [
        ("a.py", "import sdk\n@dataclass\nclass A: a: int; b: int\nA(sdk.x, sdk.y).b", "A(sdk.x, sdk.y).b"),
        (
            "a.ts",
            "import * as sdk from 'sdk'\nclass A { constructor(a, private b) {} }\n\nnew A(sdk.x, sdk.y).b",
            "new A(sdk.x, sdk.y).b",
        ),
        ("a.rs", "struct A(u8, u8);\nfn f() {\n\nA(sdk::x, sdk::y).1; }", "A(sdk::x, sdk::y).1"),
        ("a.rs", "enum E { A(u8, u8) }\nfn f() { let e = E::A(sdk::x, sdk::y);\nif let E::A(_, b) = e {\nb; } }", "b"),
    ] {
        let code = Example::of(path, text);
        assert_eq!(code.symbols(code.node(4, read)), ["sdk.y"], "{text}");
    }
}

#[test]
fn a_variant_is_constructed_and_its_enum_is_not() {
    let code = Example::of("a.rs", "enum E {\nA(u8) }\nfn f() { E::A(1); }");
    assert_eq!(code.places(code.program.constructed(code.node(3, "E::A(1)"))), ["2 A"]);
    assert_eq!(bound(&code, 3, "E::A(1)"), ["1 -> 2 0"]);
}

#[test]
fn a_spelled_receiver_fills_no_parameter() {
    let code = Example::of(
        "a.py",
        "class A:\n  def m(self, a, b=0): pass\n  @classmethod\n  def c(cls, a): pass\nA.m(x, 1), A.c(1)",
    );
    assert_eq!(bound(&code, 5, "A.m(x, 1)"), ["1 -> 2 a"]);
    assert_eq!(bound(&code, 5, "A.c(1)"), ["1 -> 4 a"]);
    let code = Example::of("a.rs", "struct A; impl A { fn m(&self, a: u8) {} }\nfn f() { A::m(&x, 1); }");
    assert_eq!(bound(&code, 2, "A::m(&x, 1)"), ["1 -> 1 a: u8"]);
}

#[test]
fn a_subclass_call_and_super_run_the_constructor_of_the_base() {
    let text = "class A { constructor(a) {} }\nclass B extends A {}\nclass C extends B { constructor() { super(1) } }\nnew B(2), new C()";
    let code = Example::of("a.ts", text);
    assert_eq!(targets(&code, 4, "new B(2)"), ["1 constructor"]);
    assert_eq!(targets(&code, 4, "new C()"), ["3 constructor"]);
    assert_eq!(bound(&code, 3, "super(1)"), ["1 -> 1 a"]);
    assert!(code.program.constructed(code.node(3, "super(1)")).is_empty());
    assert_eq!(code.places(code.program.callers(code.node(1, "constructor")).to_vec()), ["3 super(1)", "4 new B(2)"]);
}

#[test]
fn a_subclass_call_and_super_are_calls_of_a_base_in_a_library() {
    let text = "\
from sdk import Session
class Plain(Session): pass
class Deep(Plain): pass
class Own(Session):
    def __init__(self): super().__init__(1); Session.__init__(self, 2)
Deep(3), Own(4)";
    let code = Example::of("a.py", text);
    for (line, callee) in [(5, "super().__init__"), (5, "Session.__init__"), (6, "Deep")] {
        assert_eq!(code.symbols(code.node(line, callee)), ["sdk.Session"], "{callee}");
    }
    assert!(code.symbols(code.node(6, "Own")).is_empty());
    let code =
        Example::of("a.ts", "import { Client } from 'sdk'\nclass A extends Client { constructor() { super(1) } }");
    assert_eq!(code.symbols(code.node(2, "super")), ["sdk.Client"]);
}

#[test]
fn a_call_through_an_interface_or_a_trait_reaches_the_implementations() {
    let text = "interface I { m(): void }\ninterface J extends I {}\nclass A implements J { m() {} }\n\
                class B implements I { m = () => {} }\nclass Other { m() {} }\nfunction f(i: I) { i.m() }";
    assert_eq!(targets(&Example::of("a.ts", text), 6, "i.m()"), ["3 m", "4 "]);
    let text = "trait T { fn m(&self); }\nstruct A; impl T for A { fn m(&self) {} }\n\
                fn f(t: Box<dyn T>) { t.m(); }\nfn g<U: T>(u: U) { u.m(); }";
    let code = Example::of("a.rs", text);
    assert_eq!([targets(&code, 3, "t.m()"), targets(&code, 4, "u.m()")], [["2 m"], ["2 m"]]);
}

#[test]
fn super_runs_the_method_of_the_base_and_no_override() {
    let text = "class A:\n  def m(self): self.m()\nclass B(A): pass\nclass C(B):\n  def m(self): super().m()";
    let code = Example::of("a.py", text);
    assert_eq!(targets(&code, 2, "self.m()"), ["2 m", "5 m"]);
    assert_eq!(targets(&code, 5, "super().m()"), ["2 m"]);
}

#[test]
fn a_partial_fills_the_first_parameters() {
    let code = Example::of("a.py", "def f(a, b, c): pass\ng = partial(f, 1)\nh = partial(g, 2)\nh(3)\nto_thread(f, 4)");
    assert_eq!(bound(&code, 2, "partial(f, 1)"), ["1 -> 1 a"]);
    assert_eq!(bound(&code, 3, "partial(g, 2)"), ["2 -> 1 b"]);
    assert_eq!(bound(&code, 4, "h(3)"), ["3 -> 1 c"]);
    assert_eq!(bound(&code, 5, "to_thread(f, 4)"), ["4 -> 1 a"]);
    let code = Example::of("a.ts", "function f(a, b) {}\nconst g = f.bind(null, 1)\ng(2)\nf.call(this, 3)");
    assert_eq!([bound(&code, 3, "g(2)"), bound(&code, 4, "f.call(this, 3)")], [["2 -> 1 b"], ["3 -> 1 a"]]);
}

#[test]
fn calling_an_instance_constructs_nothing() {
    let code = Example::of(
        "a.py",
        "class App:\n  def __init__(self, a): pass\n  def __call__(self, b): pass\napp = App(1)\napp(2)",
    );
    assert_eq!([bound(&code, 4, "App(1)"), bound(&code, 5, "app(2)")], [["1 -> 2 a"], ["2 -> 3 b"]]);
    assert!(code.program.constructed(code.node(5, "app(2)")).is_empty());
}

#[test]
fn a_returned_parameter_goes_back_to_its_own_caller() {
    let code = Example::of("a.py", "import sdk\ndef same(a): return a\nsame(sdk.x), same(a=sdk.y)");
    assert_eq!(code.symbols(code.node(3, "same(sdk.x)")), ["sdk.x"]);
    assert_eq!(code.symbols(code.node(3, "same(a=sdk.y)")), ["sdk.y"]);
}

#[test]
fn a_call_through_a_table_may_run_each_of_its_functions() {
    let code = Example::of(
        "a.py",
        "def f(): pass\ndef g(): pass\ntable = {'f': f, 'g': g}\ntable[k](), table.get(k)(), table['f']()",
    );
    assert_eq!(
        [targets(&code, 4, "table[k]()"), targets(&code, 4, "table.get(k)()")],
        [["1 f", "2 g"], ["1 f", "2 g"]]
    );
    assert_eq!(targets(&code, 4, "table['f']()"), ["1 f"]);
}
