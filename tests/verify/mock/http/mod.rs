//! The mock on a loopback port, served by threads of the test.

mod endpoint;
mod socket;

use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;

use super::protocol::Server;
use super::{Journal, Mock};
use endpoint::Endpoint;

/// Stops listening when dropped.
pub struct Listener {
    pub address: SocketAddr,
    endpoint: Option<Arc<Endpoint>>,
}

impl Listener {
    /// With `streams`, results come as server-sent events.
    pub fn start(mock: Mock, journal: Journal, streams: bool) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let endpoint = Arc::new(Endpoint::new(Server::new(mock, journal), streams));
        let while_wanted = Arc::downgrade(&endpoint);
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let Some(endpoint) = while_wanted.upgrade() else { return };
                // An error is a client that hung up, which it may.
                thread::spawn(move || endpoint.serve(stream));
            }
        });
        Self { address, endpoint: Some(endpoint) }
    }

    /// How many legacy sessions were opened, and how many of them were not deleted.
    pub fn sessions(&self) -> (usize, usize) {
        self.endpoint.as_ref().unwrap().sessions()
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.endpoint = None;
        // Wakes the thread that accepts.
        let _ = TcpStream::connect(self.address);
    }
}
