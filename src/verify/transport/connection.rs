//! What both transports offer to the client.

use std::time::Duration;

use crate::verify::exchange::{Head, Loss};
use crate::verify::request::Request;

pub enum Event {
    Head(Head),
    /// A line on stdio, or the data of an event in a stream.
    Message(Vec<u8>),
    /// A whole HTTP body that is no stream. Nothing follows it.
    Body(Vec<u8>),
    Lost(Loss),
}

/// One process, or one HTTP client. Dropping it leaves no process behind.
pub trait Connection {
    /// Sends a request. What still comes for an earlier one on HTTP is dropped.
    fn send(&mut self, request: &Request);

    /// Sends a message beside the current request, whose events go on arriving.
    fn send_beside(&mut self, request: &Request);

    /// Opens a legacy session's own stream. On stdio there is only one.
    fn open_stream(&mut self, _request: &Request) {}

    fn receive(&mut self, wait: Duration) -> Option<Event>;

    /// Asks the server to end. A process then ends its events with `Loss::Exited`.
    fn close_input(&mut self) {}

    fn stderr(&self) -> Option<String> {
        None
    }
}
