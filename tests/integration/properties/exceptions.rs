//! The findings that a harmless change is known to move, each as `fixture file rule`.

pub const LOCALS: &[&str] = &[
    // On purpose: `initialize` is a word of other protocols too, so what it is compared with must be named a method.
    "initialize-handshake/wire-rs-shapes src/main.rs initialize-handshake",
    // On purpose: a parameter that no known call fills has only its name to go by.
    "session-state/untraced-id drafts.ts session-state",
];
