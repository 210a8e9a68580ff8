use rmcp::model::*;
use rmcp::service::{ClientLifecycleMode, RequestContext};
use rmcp::transport::auth::OAuthState;
use rmcp::{ErrorData, Peer, RoleServer, ServerHandler};

pub struct Almanac;

impl ServerHandler for Almanac {
    async fn initialize(&self, _: InitializeRequestParams, _: RequestContext<RoleServer>) -> Result<InitializeResult, ErrorData> {
        Ok(self.get_info())
    }

    async fn call_tool(&self, _: CallToolRequestParams, _: RequestContext<RoleServer>) -> Result<CallToolResponse, ErrorData> {
        Err(ErrorData::new(ErrorCode(-32002), "no such year", None))
    }

    async fn read_resource(&self, _: ReadResourceRequestParams, _: RequestContext<RoleServer>) -> Result<ReadResourceResponse, ErrorData> {
        Err(ErrorData::new(ErrorCode(-32002), "resource not found", None))
    }
}

pub fn restore(peer: &Peer<RoleServer>, info: ClientInfo) {
    peer.set_peer_info(info);
}

pub fn mode() -> ClientLifecycleMode {
    ClientLifecycleMode::Initialize
}

pub async fn sign_in(state: &mut OAuthState) {
    state.set_credentials(&saved_id(), saved_token()).await.ok();
}
