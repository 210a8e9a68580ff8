//! Output that is very large, or ends only when the client hangs up.

use std::time::Duration;
use std::{io, thread};

use super::{Fault, Link, Mock, Request};

pub const MIB: usize = 1 << 20;

fn log_message(size: usize) -> String {
    format!(r#"{{"jsonrpc":"2.0","method":"notifications/message","params":{{"data":"{}"}}}}"#, "x".repeat(size))
}

/// A member that makes a reply large. It is written as text, since a debug build serialises slowly.
pub fn padding(mock: &Mock, request: &Request) -> String {
    let size = match request.method() {
        "prompts/list" if request.version().is_some() && mock.has(Fault::EndlessLargePages) => MIB,
        "prompts/list" if request.version().is_some() && mock.has(Fault::LargeReply) => 16 * MIB - 1000,
        _ => return String::new(),
    };
    format!(r#""padding":"{}","#, "x".repeat(size))
}

/// Returns at once if the mock has no such fault.
pub fn pour(mock: &Mock, link: &mut dyn Link) -> io::Result<()> {
    for fault in &mock.faults {
        let (text, is_message) = match fault {
            Fault::EndlessLine => ("x".repeat(MIB), false),
            Fault::EndlessEvent => (format!("data: {}\n", "x".repeat(MIB)), false),
            Fault::EndlessComments => (format!(": {}\n", "x".repeat(MIB)), false),
            Fault::EndlessLargeMessages => (log_message(MIB), true),
            Fault::EndlessSmallMessages | Fault::Trickle => (log_message(1), true),
            _ => continue,
        };
        loop {
            if is_message { link.send(&text) } else { link.write_all(text.as_bytes()) }?;
            if *fault == Fault::Trickle {
                thread::sleep(Duration::from_millis(50));
            }
        }
    }
    Ok(())
}
