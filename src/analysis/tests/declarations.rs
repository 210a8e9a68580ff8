use crate::analysis::testing::Example;

fn declaration(code: &Example, place: &str, name: &str) -> Vec<String> {
    code.places(code.program.declaration(code.node(place, name)))
}

#[test]
fn a_name_leads_to_its_declaration_through_imports() {
    let code = Example::new(&[
        (
            "a.ts",
            "import { y as z } from './b'; import * as c from './c'; const { x: w } = require('./c')\nuse(z, c.x, w)",
        ),
        ("b.ts", "export { x as y } from './c'"),
        ("c.ts", "const first = 1\nexport const x = first"),
    ]);
    for name in ["z", "c.x", "w"] {
        assert_eq!(declaration(&code, "2", name), ["c.ts:2 x"], "{name}");
    }
    assert_eq!(code.places(code.program.uses(code.node("c.ts:2", "x")).to_vec()), ["2 z", "2 c.x", "2 w"]);
}

#[test]
fn a_name_leads_through_glob_imports() {
    let code = Example::new(&[("a.py", "from b import *\nuse(x)"), ("b.py", "from c import *"), ("c.py", "x = 1")]);
    assert_eq!(declaration(&code, "2", "x"), ["c.py:1 x"]);
    let code = Example::new(&[
        ("lib.rs", "mod b; mod c; pub use c::*;"),
        ("b.rs", "use crate::*;\nfn f() { X; }"),
        ("c.rs", "use crate::*;\npub static X: u8 = 1;"),
    ]);
    assert_eq!(declaration(&code, "b.rs:2", "X"), ["c.rs:2 X"]);
}

#[test]
fn a_nearer_module_shadows_a_glob_import() {
    let code = Example::new(&[
        ("a.py", "from b import *\nuse(x)"),
        ("b.py", "from c import *\nx = 'b/x'"),
        ("c.py", "x = 'c/x'"),
    ]);
    assert_eq!(code.program.strings(code.node(2, "x")), ["b/x"]);
}

#[test]
fn a_library_name_leads_to_its_import_and_a_field_to_nothing() {
    let code = Example::of("a.py", "from sdk import a\nx = 1\no = {'x': x}\nuse(a, o.x)");
    assert_eq!(declaration(&code, "4", "a"), ["1 a"]);
    assert!(declaration(&code, "4", "o.x").is_empty());
}

#[test]
fn uses_are_reads_in_the_scope_of_the_declaration() {
    let code = Example::of("a.ts", "function f(a) {\na = 1\na += 1\nuse(a)\n{ const a = 2; use(a) } }");
    let declared = code.node(1, "a");
    assert_eq!(code.places(code.program.uses(declared).to_vec()), ["3 a", "4 a"]);
    assert_eq!(code.program.uses(declared.parent().unwrap()).len(), 2);
}
