//! Just enough HTTP/1.1: one request on each connection, and a reply that ends when the connection closes.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use crate::mock::Request;

pub const JSON: &str = "application/json";
pub const EVENTS: &str = "text/event-stream";

pub struct Socket {
    stream: BufReader<TcpStream>,
    /// Lines for the head of the reply, such as `Location: /moved`.
    pub headers: Vec<String>,
    pub has_begun: bool,
}

impl Socket {
    pub fn new(stream: TcpStream) -> Self {
        Self { stream: BufReader::new(stream), headers: Vec::new(), has_begun: false }
    }

    pub fn stream(&mut self) -> &mut TcpStream {
        self.stream.get_mut()
    }

    pub fn receive(&mut self) -> io::Result<Request> {
        let mut lines = self.stream.by_ref().lines();
        let first = lines.next().ok_or(io::ErrorKind::UnexpectedEof)??;
        let mut words = first.split(' ').map(str::to_owned);
        let (verb, path) = words.next().zip(words.next()).ok_or(io::ErrorKind::InvalidData)?;
        let mut request = Request { verb, path, ..Request::default() };
        while let Some((name, value)) = lines.next().transpose()?.unwrap_or_default().split_once(':') {
            request.headers.insert(name.to_ascii_lowercase(), value.trim().to_owned());
        }
        let mut body = vec![0; request.header("content-length").map_or(0, |length| length.parse().unwrap())];
        self.stream.read_exact(&mut body)?;
        request.body = serde_json::from_slice(&body).unwrap_or_default();
        Ok(request)
    }

    /// Sends the head, unless that is done.
    pub fn begin(&mut self, status: u16, content_type: &str) -> io::Result<()> {
        if std::mem::replace(&mut self.has_begun, true) {
            return Ok(());
        }
        let more: String = self.headers.iter().map(|line| format!("{line}\r\n")).collect();
        let head = format!("HTTP/1.1 {status} Mock\r\nConnection: close\r\nContent-Type: {content_type}\r\n{more}\r\n");
        self.stream().write_all(head.as_bytes())
    }

    pub fn reply(&mut self, status: u16, content_type: &str, body: &str) -> io::Result<()> {
        self.begin(status, content_type)?;
        self.stream().write_all(body.as_bytes())
    }

    pub fn event(&mut self, data: &str) -> io::Result<()> {
        self.reply(200, EVENTS, &format!("event: message\r\ndata: {data}\r\n\r\n"))
    }

    pub fn wait_for_close(&mut self) -> io::Result<()> {
        io::copy(&mut self.stream, &mut io::sink()).map(drop)
    }
}
