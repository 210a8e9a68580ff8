//! A small MCP server that serves both eras correctly, unless it is given faults.

mod fault;
mod flood;
pub mod http;
mod journal;
mod protocol;
pub mod stdio;
mod tools;

use std::io::{self, Write};

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use fault::Fault;
pub use journal::{Journal, Request};

pub const MODERN: &str = "2026-07-28";

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Mock {
    pub faults: Vec<Fault>,
    /// Listed after its own tools. A call of one returns its arguments.
    pub tools: Vec<Value>,
    /// The result of the tool `fixed`.
    pub result: Value,
    /// What `Fault::Quotes` repeats.
    pub text: String,
    /// The bearer token that it wants on HTTP.
    pub token: Option<String>,
    /// The status and `Location` of its answer at `/mcp`. Other paths are served.
    pub redirect: Option<(u16, String)>,
    /// Where a 401 says that its metadata is, if not on this server.
    pub metadata_url: Option<String>,
}

impl Mock {
    pub fn with(faults: &[Fault]) -> Self {
        Self { faults: faults.to_vec(), ..Self::default() }
    }

    fn has(&self, fault: Fault) -> bool {
        self.faults.contains(&fault)
    }
}

/// The way to the client while a request is open: standard output, or that request's event stream.
trait Link: Write {
    /// Frames a text as one message.
    fn send(&mut self, text: &str) -> io::Result<()>;

    /// Pushes a request, and waits for its answer.
    fn ask(&mut self, request: &Value) -> io::Result<Value>;
}
