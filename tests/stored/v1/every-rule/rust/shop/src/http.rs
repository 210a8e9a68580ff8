use std::{net::SocketAddr, sync::Arc};

use axum::{
    Router,
    http::{HeaderName, HeaderValue, header},
    routing::{get, post_service},
};
use rmcp::transport::{
    SseServer, StreamableHttpServerConfig, StreamableHttpService,
    streamable_http_server::session::local::LocalSessionManager,
};
use tower_http::cors::{Any, CorsLayer};

use crate::{AnyResult, server::CartServer, store::Store};

pub async fn serve(addr: SocketAddr, store: Store) -> AnyResult {
    let mcp = StreamableHttpService::new(
        move || Ok(CartServer::new(store.clone())),
        Arc::new(LocalSessionManager::default()),
        StreamableHttpServerConfig {
            stateful_mode: true,
            ..Default::default()
        },
    );
    let cors = CorsLayer::new()
        .allow_origin(HeaderValue::from_static("http://localhost:5173"))
        .allow_methods(Any)
        .allow_headers([
            header::CONTENT_TYPE,
            HeaderName::from_static("mcp-protocol-version"),
            HeaderName::from_static("mcp-session-id"),
            HeaderName::from_static("last-event-id"),
        ])
        .expose_headers([HeaderName::from_static("mcp-session-id")]);
    let endpoint = post_service(mcp.clone())
        .get_service(mcp.clone())
        .delete_service(mcp);
    let app = Router::new()
        .route("/mcp", endpoint)
        .route("/ping", get(|| async { "pong" }))
        .layer(cors);
    axum::serve(tokio::net::TcpListener::bind(addr).await?, app).await?;
    Ok(())
}

/// For hosts that predate Streamable HTTP.
pub async fn serve_two_endpoints(addr: SocketAddr, store: Store) -> AnyResult {
    let server = SseServer::serve(addr).await?;
    let stop = server.with_service(move || CartServer::new(store.clone()));
    tokio::signal::ctrl_c().await?;
    stop.cancel();
    Ok(())
}
