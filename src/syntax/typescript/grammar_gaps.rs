//! The valid TypeScript and JavaScript that the grammar does not know, and what it is shown instead.

use std::borrow::Cow;
use std::sync::LazyLock;

use crate::syntax::respelling::{BLANK, Fill, Respellings};

/// The grammar takes `await using a = b` for an assignment, and reports no error.
static USING: LazyLock<Respellings> = LazyLock::new(|| {
    Respellings::new(&[
        (r"\b(await)[ \t]+using[ \t]+NAME\s*(?:[=:]|\sof\b)", BLANK),
        (r"\b(using)[ \t]+NAME\s*(?:[=:]|\sof\b)", Fill::Text("const")),
    ])
});

static GAPS: LazyLock<Respellings> = LazyLock::new(|| {
    Respellings::new(&[
        // `import("a").B<C>` and `f<typeof import("a")>()`. The lowering still sees the import in the real text.
        (r"\b(import\s*\(\s*STRING\s*(?:,[^()]*)?\))", Fill::Identifier),
        // `export type * from "a"`
        (r"\bexport\s+(type)\s*\*", BLANK),
        // `import type A = B.C`
        (r"\bimport\s+(type)\s+NAME\s*=", BLANK),
        // `export import A = require("a")`
        (r"\b(export)\s+import\s+NAME\s*=\s*require\b", BLANK),
        // `export { a } from "a" with { type: "json" }`
        (r"\bfrom\s*STRING[ \t]*((?:with|assert)\s*\{[^{}]*\})", BLANK),
        // `import defer * as a from "a"`, `import source a from "a"` and `import.defer("a")`
        (r"\bimport\s+(defer)\s*\*", BLANK),
        (r"\bimport\s+(source)\s+NAME\s+from\b", BLANK),
        (r"\bimport(\.(?:defer|source))\s*\(", BLANK),
        // `declare module "a" { global { } }`
        (r"^[ \t]*(global)[ \t]*\{", BLANK),
        // `interface A<in T, out U>`
        (r"[<,]\s*(in\s+out|in|out)\s+[A-Z]", BLANK),
        // Modifiers in an order that the grammar lacks: `static accessor a`, `abstract override a: B`.
        (r"\b(accessor|override|declare)[ \t]+(?:abstract|accessor|readonly)[ \t]+[\w$#]", BLANK),
        (r"\b(?:static|abstract|readonly)[ \t]+(accessor|override|declare)[ \t]+[\w$#]", BLANK),
        // `static [key: string]: A`
        (r"\b(static)\s+(?:readonly\s+)?\[\s*NAME\s*:", BLANK),
        // Keywords as names: `abstract: string`, `i < unique.length`, `using(a)`, `[symbol: string]`.
        (r"\b(abstract|accessor|in|instanceof)[?!]?:", Fill::Identifier),
        (r"\b(abstract|accessor)[ \t]*[=;]", Fill::Identifier),
        (r"<\s*(unique|keyof|infer|readonly|abstract)\s*[.;)]", Fill::Identifier),
        (r"\b(override)[\[.]", Fill::Identifier),
        (r"\b(using)\s*[(.,;)]", Fill::Identifier),
        (r"[\[,]\s*(any|boolean|never|number|object|string|symbol|unknown)\??:", Fill::Identifier),
        // A bare `&` in JSX, as in `<a href="?b&c">d & e</a>`. Wherever code may have `&`, it may have `|`.
        (r"(&)", Fill::Text("|")),
        // A generic call signature, `<T>(a: T): B`, on the line after a member that has no semicolon.
        (
            r"(?:[\w\]})/]|[^=]>)\s*\n([ \t])[ \t]*<(?:[^<>\n]|<[^<>\n]*>|=>)+>\((?:\s*$|\)|(?:\.\.\.)?NAME\??:)",
            Fill::Text(";"),
        ),
    ])
});

/// The text that the grammar is shown first.
pub fn with_using_as_const(text: &str) -> Cow<'_, [u8]> {
    let mut shown = Cow::Borrowed(text.as_bytes());
    if text.contains("using ") || text.contains("using\t") {
        USING.apply(&mut shown);
    }
    shown
}

pub fn respell(text: &mut Cow<[u8]>) {
    GAPS.apply(text);
}
