//! The server that the command line names.

use super::transport::{Endpoint, Program};
use crate::model::Transport;

pub enum Server {
    Stdio(Program),
    Http(Box<Endpoint>),
}

impl Server {
    pub fn transport(&self) -> Transport {
        match self {
            Self::Stdio(_) => Transport::Stdio,
            Self::Http(_) => Transport::Http,
        }
    }

    pub fn endpoint(&self) -> Option<&Endpoint> {
        match self {
            Self::Stdio(_) => None,
            Self::Http(endpoint) => Some(endpoint),
        }
    }

    pub fn has_credentials(&self) -> bool {
        self.endpoint().is_some_and(Endpoint::has_credentials)
    }
}
