use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use rmcp::transport::streamable_http_server::SessionId;

#[derive(Clone, Default)]
pub struct Cart {
    pub items: Vec<String>,
    pub watched: bool,
    pub quiet: bool,
}

#[derive(Clone, Default)]
pub struct Store {
    carts: Arc<Mutex<HashMap<SessionId, Cart>>>,
}

impl Store {
    /// Changes the caller's cart and returns a copy of the result.
    pub fn update(&self, session_id: String, change: impl FnOnce(&mut Cart)) -> Cart {
        let mut carts = self.carts.lock().unwrap();
        let cart = carts.entry(session_id.into()).or_default();
        change(cart);
        cart.clone()
    }
}
