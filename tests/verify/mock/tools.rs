//! The mock's tools: a cart that holds state, one that asks the client, and a few with plain results.

use std::sync::Mutex;
use std::{io, process};

use serde_json::{Value, json};

use super::Fault::*;
use super::{Journal, Link, Mock};

/// Each cart's id and items.
pub type Carts = Mutex<Vec<(String, Vec<Value>)>>;

pub fn list(mock: &Mock, journal: &Journal, is_modern: bool) -> Vec<Value> {
    let tool = |name: &str| json!({ "name": name, "inputSchema": { "type": "object" } });
    let mut tools = ["open_cart", "add_item", "show_cart", "ask", "echo", "fixed", "fail"].map(tool).to_vec();
    let is_listed_again = || {
        let requests = journal.requests();
        requests.iter().filter(|it| it.method() == "tools/list" && it.params()["cursor"].is_null()).count() > 1
    };
    if mock.has(EraGuard) && is_modern || mock.has(UnstableTools) && is_listed_again() {
        tools.pop();
    }
    if mock.has(UnstableOrder) && is_listed_again() {
        tools.reverse();
    }
    if mock.has(NoInputSchema) {
        tools.push(json!({ "name": "bare" }));
    }
    if mock.has(ModernOnlyTool) && is_modern {
        tools.push(tool("novelty"));
    }
    if mock.has(Quotes) && !is_modern {
        tools.push(tool(&mock.text));
    }
    [tools, mock.tools.clone()].concat()
}

fn data(value: Value) -> Value {
    json!({ "content": [{ "type": "text", "text": value.to_string() }], "structuredContent": value })
}

fn failure(text: &str) -> Value {
    json!({ "content": [{ "type": "text", "text": text }], "isError": true })
}

pub fn call(mock: &Mock, carts: &Carts, params: &Value, is_modern: bool, link: &mut dyn Link) -> io::Result<Value> {
    let arguments = &params["arguments"];
    Ok(match params["name"].as_str().unwrap() {
        _ if mock.has(BrokenLegacyCalls) && !is_modern => failure("No session"),
        "fail" if mock.has(Quotes) => failure(&mock.text),
        "fail" => failure("Out of stock"),
        "fixed" => mock.result.clone(),
        "ask" => return ask(mock, params, is_modern, link),
        name @ ("open_cart" | "add_item" | "show_cart") => {
            let mut carts = carts.lock().unwrap();
            for (id, items) in carts.iter_mut().filter(|_| is_modern) {
                if mock.has(LosesCarts) {
                    id.clear();
                }
                if mock.has(LosesItems) {
                    items.clear();
                }
            }
            let new_id = format!("cart-{}-{}", process::id(), carts.len());
            match (name, carts.iter_mut().find(|(id, _)| arguments["cart"] == *id)) {
                ("open_cart", _) => {
                    carts.push((new_id.clone(), Vec::new()));
                    data(json!({ "id": new_id }))
                }
                (_, None) => failure("No such cart"),
                (_, Some((id, items))) => {
                    items.extend(arguments.get("item").cloned());
                    data(json!({ "id": id, "items": items }))
                }
            }
        }
        _ => data(arguments.clone()),
    })
}

/// Asks the client for each of the argument `methods` in turn, and returns the answers. For a 2026-07-28 client those
/// so far are kept in `requestState` alone, so the call ends only if that is echoed.
fn ask(mock: &Mock, params: &Value, is_modern: bool, link: &mut dyn Link) -> io::Result<Value> {
    if is_modern && mock.has(RaisesOnPush) {
        return Ok(failure("No back channel"));
    }
    let methods = params["arguments"]["methods"].as_array().unwrap();
    let mut answers: Vec<Value> = Vec::new();
    if let Some(state) = params["requestState"].as_str() {
        answers = serde_json::from_str(state).unwrap();
        answers.push(params["inputResponses"]["question"].clone());
    }
    while let Some(method) = methods.get(if mock.has(AsksForever) { 0 } else { answers.len() }) {
        if is_modern && !mock.has(PushesToModern) {
            let requests = json!({ "question": { "method": method, "params": {} } });
            let state = json!(answers).to_string();
            return Ok(json!({ "resultType": "input_required", "inputRequests": requests, "requestState": state }));
        }
        let id = format!("push-{}", answers.len());
        let answer = link.ask(&json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": {} }))?;
        match answer.get("result").filter(|_| answer["id"] == id) {
            Some(result) => answers.push(result.clone()),
            None => return Ok(failure("The client refused")),
        }
    }
    Ok(data(json!({ "answers": answers })))
}
