use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::json;

fn main() -> std::io::Result<()> {
    let mut child = Command::new("clock").stdin(Stdio::piped()).spawn()?;
    let mut pipe = child.stdin.take().unwrap();
    let meta = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28"});
    writeln!(pipe, "{}", json!({"id": 1, "method": "server/discover", "params": {"_meta": meta}}))?;
    writeln!(pipe, "{}", json!({"id": 2, "method": "tools/call", "params": {"name": "ping", "_meta": meta}}))?;
    pipe.write_all(br#"{"id":3,"method":"ping"}"#)
}
