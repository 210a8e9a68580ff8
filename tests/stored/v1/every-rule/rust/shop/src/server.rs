use std::sync::{Arc, Mutex};

use axum::http::request::Parts;
use rmcp::{
    ErrorData, RoleServer, ServerHandler, elicit_safe,
    handler::server::{router::tool::ToolRouter, wrapper::Parameters},
    model::*,
    schemars::{self, JsonSchema},
    service::{NotificationContext, RequestContext},
    tool, tool_handler, tool_router,
};
use serde::Deserialize;

use crate::store::Store;

const CART_URI: &str = "cart://current";

#[derive(Deserialize, JsonSchema)]
struct AddItem {
    item: String,
}

#[derive(Deserialize, JsonSchema)]
struct Coupon {
    code: String,
}

#[derive(Deserialize, JsonSchema)]
struct Confirmation {
    confirm: bool,
}
elicit_safe!(Confirmation);

#[derive(Clone)]
pub struct CartServer {
    store: Store,
    coupon: Arc<Mutex<Option<String>>>,
    tool_router: ToolRouter<Self>,
}

fn caller(ctx: &RequestContext<RoleServer>) -> String {
    ctx.extensions
        .get::<Parts>()
        .and_then(|parts| parts.headers.get("mcp-session-id"))
        .and_then(|value| value.to_str().ok())
        .unwrap_or("local")
        .to_owned()
}

fn internal(error: impl ToString) -> ErrorData {
    ErrorData::internal_error(error.to_string(), None)
}

#[tool_router]
impl CartServer {
    pub fn new(store: Store) -> Self {
        Self {
            store,
            coupon: Arc::new(Mutex::new(None)),
            tool_router: Self::tool_router(),
        }
    }

    #[tool(description = "Put an item in the cart")]
    async fn add_item(
        &self,
        Parameters(AddItem { item }): Parameters<AddItem>,
        ctx: RequestContext<RoleServer>,
    ) -> Result<String, ErrorData> {
        let cart = self.store.update(caller(&ctx), |cart| cart.items.push(item.clone()));
        if !cart.quiet {
            ctx.peer
                .notify_logging_message(LoggingMessageNotificationParam {
                    level: LoggingLevel::Info,
                    logger: None,
                    data: format!("added {item}").into(),
                })
                .await
                .map_err(internal)?;
        }
        if cart.watched {
            let changed = ResourceUpdatedNotificationParam { uri: CART_URI.into() };
            ctx.peer.notify_resource_updated(changed).await.map_err(internal)?;
        }
        Ok(format!("{} in the cart", cart.items.len()))
    }

    #[tool(description = "Remember a coupon for checkout")]
    async fn apply_coupon(&self, Parameters(Coupon { code }): Parameters<Coupon>) -> String {
        *self.coupon.lock().unwrap() = Some(code);
        "coupon applied".into()
    }

    #[tool(description = "Suggest one more item")]
    async fn suggest(&self, ctx: RequestContext<RoleServer>) -> Result<String, ErrorData> {
        let items = self.store.update(caller(&ctx), |_| ()).items.join(", ");
        let question = Content::text(format!("Name one thing that goes with {items}."));
        let reply = ctx
            .peer
            .create_message(CreateMessageRequestParam {
                messages: vec![SamplingMessage { role: Role::User, content: question }],
                model_preferences: None,
                system_prompt: None,
                include_context: None,
                temperature: None,
                max_tokens: 20,
                stop_sequences: None,
                metadata: None,
            })
            .await
            .map_err(internal)?;
        Ok(reply.message.content.as_text().map(|t| t.text.clone()).unwrap_or_default())
    }

    #[tool(description = "Order everything in the cart")]
    async fn checkout(&self, ctx: RequestContext<RoleServer>) -> Result<String, ErrorData> {
        let answer = ctx.peer.elicit::<Confirmation>("Place the order?").await;
        if !matches!(answer, Ok(Some(Confirmation { confirm: true }))) {
            return Ok("not ordered".into());
        }
        let listed = ctx.peer.list_roots().await.map_err(internal)?;
        let folder = listed.roots.first().map_or("nowhere", |root| &root.uri);
        let via = ctx.peer.peer_info().map(|i| i.client_info.name.clone());
        let coupon = self.coupon.lock().unwrap().take();
        let mut items = Vec::new();
        self.store.update(caller(&ctx), |cart| items = std::mem::take(&mut cart.items));
        Ok(format!("ordered {items:?}, coupon {coupon:?}, via {via:?}, receipt for {folder}"))
    }
}

#[tool_handler]
impl ServerHandler for CartServer {
    fn get_info(&self) -> ServerInfo {
        ServerInfo {
            capabilities: ServerCapabilities::builder()
                .enable_logging()
                .enable_resources()
                .enable_resources_subscribe()
                .enable_tools()
                .build(),
            instructions: Some("Add items, then check out.".into()),
            ..Default::default()
        }
    }

    async fn initialize(&self, request: InitializeRequestParam, _: RequestContext<RoleServer>) -> Result<ServerInfo, ErrorData> {
        eprintln!("hello from {}", request.client_info.name);
        Ok(self.get_info())
    }

    async fn on_initialized(&self, _: NotificationContext<RoleServer>) {
        eprintln!("a shopper is ready");
    }

    async fn on_roots_list_changed(&self, _: NotificationContext<RoleServer>) {
        eprintln!("the receipt folder may have moved");
    }

    async fn ping(&self, _: RequestContext<RoleServer>) -> Result<(), ErrorData> {
        eprintln!("the shopper is still there");
        Ok(())
    }

    async fn set_level(&self, request: SetLevelRequestParam, ctx: RequestContext<RoleServer>) -> Result<(), ErrorData> {
        let quiet = !matches!(request.level, LoggingLevel::Debug | LoggingLevel::Info);
        self.store.update(caller(&ctx), |cart| cart.quiet = quiet);
        Ok(())
    }

    async fn subscribe(&self, _: SubscribeRequestParam, ctx: RequestContext<RoleServer>) -> Result<(), ErrorData> {
        self.store.update(caller(&ctx), |cart| cart.watched = true);
        Ok(())
    }

    async fn unsubscribe(&self, _: UnsubscribeRequestParam, ctx: RequestContext<RoleServer>) -> Result<(), ErrorData> {
        self.store.update(caller(&ctx), |cart| cart.watched = false);
        Ok(())
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParam,
        ctx: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResult, ErrorData> {
        if request.uri != CART_URI {
            return Err(ErrorData::resource_not_found("no such cart", None));
        }
        let items = self.store.update(caller(&ctx), |_| ()).items.join(", ");
        Ok(ReadResourceResult { contents: vec![ResourceContents::text(items, CART_URI)] })
    }
}
