//! `rules/shared/methods.toml`: the methods of MCP, by who sends them.

use serde::Deserialize;

use super::fact::{Fact, FactKind};
use super::pattern::Patterns;
use crate::model::Role;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Methods {
    client: Patterns,
    server: Patterns,
    either: Patterns,
    /// Those that other protocols have too.
    shared: Patterns,
}

impl Methods {
    pub fn all(&self) -> impl Iterator<Item = &str> {
        self.client.iter().chain(self.server.iter()).chain(self.either.iter()).map(String::as_str)
    }

    /// The method that a string spells, in any letter case.
    pub fn named(&self, text: &str) -> Option<&str> {
        self.all().find(|method| method.eq_ignore_ascii_case(text))
    }

    pub fn is_shared(&self, method: &str) -> bool {
        self.shared.has(method)
    }

    /// The role that a fact implies: only a server sends `roots/list`, and only a client handles it.
    pub fn role(&self, fact: Fact) -> Option<Role> {
        let (by_client, by_server) = (self.client.has(fact.subject), self.server.has(fact.subject));
        match fact.kind {
            FactKind::Serves => Some(Role::Server),
            FactKind::Opens => Some(Role::Client),
            FactKind::Sends if by_client => Some(Role::Client),
            FactKind::Sends if by_server => Some(Role::Server),
            FactKind::Handles if by_client => Some(Role::Server),
            FactKind::Handles if by_server => Some(Role::Client),
            _ => None,
        }
    }
}
