//! The findings that a harmless change is known to move, each as `fixture file rule`, by cause.

/// `near` looks for its words in the raw text around a hit.
pub const LAYOUT: &[&str] = &[
    "elicitation/rs-rmcp2-server src/lib.rs error-code",
    "elicitation/rs-rmcp2-server src/lib.rs experimental-tasks",
    "initialize-handshake/rs-rmcp3-hooks src/lib.rs error-code",
    "legacy-entry-point/rs-rmcp3-client src/lib.rs error-code",
];

pub const COMMENTS: &[&str] = &[
    // A comment splits the words of `near`, or pushes them out of reach.
    "elicitation/rs-rmcp2-server src/lib.rs error-code",
    "elicitation/rs-rmcp2-server src/lib.rs experimental-tasks",
    "initialize-handshake/rs-rmcp3-hooks src/lib.rs error-code",
    "legacy-entry-point/py-sdk2-client login.py oauth-credential-binding",
    "legacy-entry-point/rs-rmcp3-client src/login.rs oauth-credential-binding",
    "sse-transport/wire-py-server rpc.py error-code",
    "verdicts/py-handwritten-legacy-server app.py error-code",
    // A function whose text mentions a field is taken to keep it.
    "oauth-credential-binding/ts-v2-provider src/provider.ts oauth-credential-binding",
    "verdicts/ts-oauth-drops-issuer src/provider.ts oauth-credential-binding",
    // The state checks read a type annotation as text.
    "cases/python-migrated cartshop/state.py process-state",
    "cases/rust-legacy src/server.rs session-state",
    "verdicts/rs-factory-state src/playlist.rs session-state",
];

/// On purpose: `initialize` is a word of other protocols too, so what it is compared with must be named a method.
pub const LOCALS: &[&str] = &["initialize-handshake/wire-rs-shapes src/main.rs initialize-handshake"];

pub const ALIASES: &[&str] = &[
    // `word`, `near` and `under` go by the spelling at the place of use.
    "elicitation/py-sdk2-guards server.py error-code",
    "elicitation/rs-rmcp3-twins src/sessions.rs sse-get-stream",
    "initialize-handshake/wire-rs-shapes src/main.rs sse-transport",
    "missing-discover/initialize-only-dispatch src/app.py header-validation",
    "session-id/py-fastapi-parameter app.py header-validation",
    "session-id/py-fastapi-parameter app.py session-id",
    "session-id/ts-hono-fastify src/fastify.ts session-id",
    "session-id/ts-hono-fastify src/fastify.ts sse-transport",
    "sse-get-stream/flask-generator src/app.py header-validation",
    "sse-get-stream/wire-rs-server src/main.rs sse-get-stream",
    "sse-transport/wire-py-server rpc.py header-validation",
    "verdicts/py-handwritten-legacy-server app.py header-validation",
    // The state checks read a type annotation as text.
    "cases/rust-legacy src/server.rs process-state",
    "cases/rust-legacy src/server.rs session-state",
    "session-state/rs-factories src/lib.rs session-state",
    "verdicts/rs-factory-state src/playlist.rs process-state",
    "verdicts/rs-factory-state src/playlist.rs session-state",
];
