//! The findings that a harmless change is known to move, each as `fixture file rule`.

/// On purpose: `initialize` is a word of other protocols too, so what it is compared with must be named a method.
pub const LOCALS: &[&str] = &["initialize-handshake/wire-rs-shapes src/main.rs initialize-handshake"];
