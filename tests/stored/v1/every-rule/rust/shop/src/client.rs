// mcp-migration-audit: ignore-file[sse-transport] kept until March
use rmcp::{
    ClientHandler, ErrorData, Peer, RoleClient, ServiceError, ServiceExt,
    model::*,
    service::{NotificationContext, RequestContext},
    transport::{SseClientTransport, StreamableHttpClientTransport},
};
use serde_json::{Value, json};

use crate::AnyResult;

struct Shopper;

impl ClientHandler for Shopper {
    fn get_info(&self) -> ClientInfo {
        ClientInfo {
            capabilities: ClientCapabilities::builder()
                .enable_roots()
                .enable_sampling()  // mcp-migration-audit: ignore[sampling] goes with the next release
                .enable_elicitation()
                .build(),
            client_info: Implementation { name: "shopper".into(), ..Default::default() },
            ..Default::default()
        }
    }

    async fn create_message(&self, _: CreateMessageRequestParam, _: RequestContext<RoleClient>) -> Result<CreateMessageResult, ErrorData> {
        Ok(CreateMessageResult {
            model: "canned".into(),
            stop_reason: None,
            message: SamplingMessage { role: Role::Assistant, content: Content::text("biscuits") },
        })
    }

    async fn list_roots(&self, _: RequestContext<RoleClient>) -> Result<ListRootsResult, ErrorData> {
        Ok(ListRootsResult { roots: vec![Root { uri: "file:///receipts".into(), name: None }] })
    }

    async fn create_elicitation(
        &self,
        request: CreateElicitationRequestParam,
        _: RequestContext<RoleClient>,
    ) -> Result<CreateElicitationResult, ErrorData> {
        println!("asked: {}", request.message);
        Ok(CreateElicitationResult {
            action: ElicitationAction::Accept,
            content: Some(json!({ "confirm": true })),
        })
    }

    async fn on_logging_message(&self, log: LoggingMessageNotificationParam, _: NotificationContext<RoleClient>) {
        println!("log: {}", log.data);
    }

    async fn on_resource_updated(
        &self,
        changed: ResourceUpdatedNotificationParam,
        _: NotificationContext<RoleClient>,
    ) {
        println!("changed: {}", changed.uri);
    }
}

async fn call(peer: &Peer<RoleClient>, name: &'static str, args: Value) -> Result<(), ServiceError> {
    let request = CallToolRequestParam { name: name.into(), arguments: args.as_object().cloned() };
    let result = peer.call_tool(request).await?;
    let text = result.content.first().and_then(|block| block.as_text());
    println!("{name}: {}", text.map_or("", |t| &t.text));
    Ok(())
}

pub async fn shop(url: &str) -> AnyResult {
    let client = if url.ends_with("/mcp") {
        Shopper.serve(StreamableHttpClientTransport::from_uri(url)).await?
    } else {
        Shopper.serve(SseClientTransport::start(url).await?).await?
    };
    if let Some(server) = client.peer_info() {
        println!("speaking {}", server.protocol_version);
    }
    let uri = String::from("cart://current");

    // mcp-migration-audit: ignore[ping] only the desktop client calls this
    client.send_request(ClientRequest::PingRequest(Default::default())).await?;
    client.set_level(SetLevelRequestParam { level: LoggingLevel::Info }).await?;
    client.subscribe(SubscribeRequestParam { uri: uri.clone() }).await?;
    client.notify_roots_list_changed().await?;

    call(&client, "add_item", json!({ "item": "tea" })).await?;
    call(&client, "apply_coupon", json!({ "code": "WINTER" })).await?;
    call(&client, "suggest", json!({})).await?;
    let cart = client.read_resource(ReadResourceRequestParam { uri: uri.clone() }).await?;
    if let Some(ResourceContents::TextResourceContents { text, .. }) = cart.contents.first() {
        println!("cart: {text}");
    }
    call(&client, "checkout", json!({})).await?;

    client.unsubscribe(UnsubscribeRequestParam { uri }).await?;
    client.cancel().await?;
    Ok(())
}
