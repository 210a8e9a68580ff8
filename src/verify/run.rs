//! The order of a run, and the era that it shows.

use super::client::{Client, Stop};
use super::exchange::{Exchange, Loss, Reply};
use super::{access, calls, legacy, modern};
use crate::model::{Era, Observed, Stranger};

pub struct Run<'a> {
    pub client: Client<'a>,
    pub observed: Observed,
    pub era: Era,
    /// Set if the server wants credentials that were not given.
    pub unauthorised: Option<String>,
}

/// Ends one era's checks, and not the run, if the server has stopped answering.
fn despite_silence<T>(
    client: &mut Client,
    work: impl FnOnce(&mut Client) -> Result<T, Stop>,
) -> Result<Option<T>, Stop> {
    client.lost_replies = 0;
    match work(client) {
        Err(Stop::Unresponsive) => {
            client.gave_up();
            Ok(None)
        }
        outcome => outcome.map(Some),
    }
}

impl<'a> Run<'a> {
    pub fn new(client: Client<'a>) -> Self {
        Self { client, observed: Observed::default(), era: Era::Unknown, unauthorised: None }
    }

    /// The modern requests come first: a shared server is spoiled for old clients only once it has served one. Unless
    /// `examines`, only the lists are read.
    pub fn meet(&mut self, calls: &[calls::Call], examines: bool) -> Result<(), Stop> {
        let Self { client, observed: Observed { legacy: old, modern: new }, .. } = self;
        let endpoint = client.server.endpoint();
        let discovery = despite_silence(client, |client| modern::open(client, new))?;
        if let Some(Exchange { reply: Reply::Lost(Loss::Unreachable(cause)), .. }) = &discovery {
            return Err(Stop::Unreachable(cause.clone()));
        }
        let lets_in = |opening: &Option<Exchange>| opening.as_ref().is_some_and(|opening| !opening.is_forbidden());
        if examines && new.is_served() && lets_in(&discovery) {
            despite_silence(client, |client| modern::examine(client, new))?;
            if !calls.is_empty() {
                despite_silence(client, |client| calls::make(client, Era::Modern, calls, new))?;
            }
            if let Some(endpoint) = endpoint {
                despite_silence(client, |client| {
                    access::check_verbs(client).and_then(|()| access::check_preflight(client, endpoint))
                })?;
            }
        }
        let handshake = despite_silence(client, |client| legacy::open(client, old))?;
        if !calls.is_empty() && old.is_served() && lets_in(&handshake) {
            despite_silence(client, |client| calls::make(client, Era::Legacy, calls, old))?;
        }
        self.decide(discovery.as_ref(), handshake.as_ref())?;
        if let Some(endpoint) = endpoint.filter(|_| examines && self.unauthorised.is_none()) {
            despite_silence(&mut self.client, |client| access::try_strangers(client, endpoint, &mut self.observed))?;
            self.client.results.skip("auth-metadata", "No request was answered with 401.");
        }
        self.client.disconnect()
    }

    /// Each is the exchange that opened its era or was forbidden, or `None` if the lists went unanswered.
    fn decide(&mut self, discovery: Option<&Exchange>, handshake: Option<&Exchange>) -> Result<(), Stop> {
        let Self { client, observed: Observed { legacy: old, modern: new }, .. } = self;
        let has_credentials = client.server.has_credentials();
        let (new_forbidden, old_forbidden) =
            (discovery.filter(|it| it.is_forbidden()), handshake.filter(|it| it.is_forbidden()));
        let (serves_new, serves_old) =
            (new.is_served() && new_forbidden.is_none(), old.is_served() && old_forbidden.is_none());
        if let Some(refused) = new_forbidden.or(old_forbidden).filter(|_| !serves_new)
            && (!serves_old || !has_credentials)
        {
            return self.stop_unauthorised(refused);
        }
        self.era = match (serves_new, serves_old) {
            (true, true) => Era::Dual,
            (true, false) => Era::Modern,
            (false, true) => Era::Legacy,
            (false, false) => return neither(client, discovery, handshake),
        };
        client.results.pass("responds", "It answered.");
        if let Some(discovery) = discovery.filter(|_| !serves_new) {
            let detail = format!("The server does not speak 2026-07-28. {}", modern::why_not(discovery));
            client.results.add("discovery", discovery.failure(detail));
        }
        match (discovery, handshake.filter(|_| !serves_old)) {
            (Some(discovery), Some(refused)) if refused.is_forbidden() && !has_credentials => {
                // Whether it would shake hands is not known.
                self.era = Era::Unknown;
                client.results.skip("fallback", "The old route wants credentials.");
                access::compare(client, Stranger::NoCredentials, discovery, refused);
            }
            (_, Some(handshake)) => {
                client.results.add("fallback", legacy::judge_refusal(handshake));
                client.results.skip("legacy-calls", "The server serves no old client.");
            }
            _ => {}
        }
        Ok(())
    }

    fn stop_unauthorised(&mut self, refused: &Exchange) -> Result<(), Stop> {
        let advice = match self.client.server.has_credentials() {
            true => "Check the credentials.",
            false => "Give a token with --bearer-env VARIABLE, or a key with --header.",
        };
        self.unauthorised = Some(format!("not authorised: {} {advice}", refused.sentence()));
        if let Some(endpoint) = self.client.server.endpoint() {
            despite_silence(&mut self.client, |client| access::check_metadata(client, endpoint, refused))?;
        }
        Ok(())
    }
}

/// Reports a server that let no client in.
fn neither(client: &mut Client, discovery: Option<&Exchange>, handshake: Option<&Exchange>) -> Result<(), Stop> {
    let is_elsewhere = |it: &Exchange| matches!(it.reply, Reply::Text(_)) && matches!(it.status(), Some(404 | 405));
    if let Some(handshake) = handshake.filter(|it| is_elsewhere(it) && discovery.is_some_and(is_elsewhere)) {
        let advice = "Check the path. The deprecated HTTP+SSE transport is legacy, and is not verified";
        return Err(Stop::Unreachable(format!("a POST got {}. {advice}", handshake.outcome())));
    }
    if let Some(discovery) = discovery {
        let mut problem = discovery.failure(modern::why_not(discovery));
        // A server that fails to start says the same each time.
        problem.stderr.take_if(|_| handshake.is_some_and(|handshake| handshake.stderr.is_some()));
        client.results.add("responds", problem);
    }
    if let Some(handshake) = handshake {
        client.results.add("responds", handshake.failure(handshake.sentence()));
    }
    Ok(())
}
