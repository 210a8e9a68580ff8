pub struct Link { http: reqwest::Client, url: String, id: Option<String>, cursor: Option<String> }
impl Link {
    pub fn id(&self) -> Option<&str> { self.id.as_deref() }
    pub fn cursor(&self) -> Option<&str> { self.cursor.as_deref() }
    pub async fn list(&self) {
        let mut request_builder = self.http.post(&self.url).header("Accept", "application/json, text/event-stream");
        if let Some(ref id) = self.id {
            request_builder = request_builder.header("Mcp-Session-Id", id);
        }
        request_builder.json(&serde_json::json!({"jsonrpc": "2.0", "id": 1, "method": "tools/list"})).send().await;
    }
    pub async fn reopen(&self) {
        if let Some(ref cursor) = self.cursor {
            let mut request_builder = self
                .http
                .get(self.url.clone())
                .header("Accept", "text/event-stream")
                .header("Last-Event-ID", cursor);
            if let Some(ref id) = self.id {
                request_builder = request_builder.header("Mcp-Session-Id", id);
            }
            request_builder.send().await;
        }
    }
}
