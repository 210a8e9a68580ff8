use axum::http::{HeaderMap, Method, StatusCode};
use axum::response::{IntoResponse, Response, Sse};
use axum::{Json, Router, routing::{get, post}};
use serde_json::{Value, json};
use tower_http::cors::CorsLayer;

fn router() -> Router {
    Router::new()
        .route("/mcp", post(rpc).get(stream))
        .route("/v0/mcp", get(refuse))
        .route("/ping", get(refuse))
        .layer(CorsLayer::new().allow_methods([Method::GET, Method::POST]))
}

async fn refuse() -> StatusCode {
    StatusCode::METHOD_NOT_ALLOWED
}

async fn stream(headers: HeaderMap) -> Response {
    let session = headers.get("mcp-session-id");
    let since = headers.get("last-event-id");
    Sse::new(bus::replay(session, since)).into_response()
}

async fn rpc(headers: HeaderMap, Json(message): Json<Value>) -> Response {
    let version = headers.get("mcp-protocol-version").and_then(|value| value.to_str().ok());
    if !matches!(version, None | Some("2025-06-18" | "2025-11-25")) {
        return StatusCode::BAD_REQUEST.into_response();
    }
    let result = match message["method"].as_str() {
        Some("initialize") => json!({"capabilities": {"logging": {}}}),
        Some("tools/list") => json!({"tools": []}),
        Some("logging/setLevel") => json!({}),
        Some("resources/subscribe") => json!({}),
        Some("tasks/result") => json!({}),
        Some("tasks/get") => json!({}),
        _ => return StatusCode::NOT_FOUND.into_response(),
    };
    Json(json!({"jsonrpc": "2.0", "id": message["id"], "result": result})).into_response()
}
