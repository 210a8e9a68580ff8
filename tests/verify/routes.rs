//! Where HTTP requests go: redirects, a document at another origin, and proxies. Every address is a mock's.

use libtest_mimic::Trial;

use crate::mock::Mock;
use crate::rig::{Rig, TOKEN_VARIABLE, Wire, assert_refused};

const TOKEN: &str = "open-sesame";
const WITH_TOKEN: &[&str] = &["--bearer-env", TOKEN_VARIABLE];

pub fn trials() -> Vec<Trial> {
    trials![
        a_redirect_to_another_origin_is_not_followed,
        a_redirect_within_the_origin_is_followed,
        a_loop_of_redirects_ends,
        metadata_at_another_origin_is_not_fetched,
        metadata_is_fetched_without_credentials,
        a_proxy_variable_is_honoured,
        a_loopback_server_is_reached_without_the_proxy,
    ]
}

fn protected() -> Mock {
    Mock { token: Some(TOKEN.to_owned()), ..Mock::default() }
}

fn redirecting(status: u16, location: &str) -> Rig {
    Rig::new(Wire::Json, Mock { redirect: Some((status, location.to_owned())), ..protected() })
}

fn a_redirect_to_another_origin_is_not_followed() {
    let other = Rig::with(Wire::Json, &[]);
    for status in [301, 302, 303, 307, 308] {
        for scheme in ["http:", ""] {
            let location = format!("{scheme}//{}/{TOKEN}?key={TOKEN}", other.address());
            let run = redirecting(status, &location).run(WITH_TOKEN);
            assert_refused(&run, &format!("redirects to http://{}", other.address()));
            assert!(!run.stderr.contains(TOKEN), "{}", run.stderr);
        }
    }
    assert!(other.requests().is_empty());
}

fn a_redirect_within_the_origin_is_followed() {
    for status in [307, 308] {
        let report = redirecting(status, "/mcp/").verify(WITH_TOKEN);
        report.assert_failures(&[]);
        assert_eq!(report.json["era"], "dual");
    }
}

fn a_loop_of_redirects_ends() {
    let rig = redirecting(307, "/mcp");
    assert_refused(&rig.run(WITH_TOKEN), "more than 5 times");
    assert_eq!(rig.requests().len(), 6);
}

fn metadata_at_another_origin_is_not_fetched() {
    let other = Rig::with(Wire::Json, &[]);
    let rig = Rig::new(Wire::Json, Mock { metadata_url: Some(other.server[0].clone()), ..protected() });
    rig.verify(WITH_TOKEN).assert("auth-metadata", "skipped", "another origin");
    assert!(other.requests().is_empty());
}

fn metadata_is_fetched_without_credentials() {
    let rig = Rig::new(Wire::Json, protected());
    rig.verify(WITH_TOKEN).assert("auth-metadata", "pass", "");
    let requests = rig.requests();
    let fetch = requests.iter().find(|request| request.path.starts_with("/.well-known/")).unwrap();
    assert_eq!(fetch.header("authorization"), None);
}

/// The name does not resolve, so only the proxy can have answered.
fn a_proxy_variable_is_honoured() {
    for variable in ["HTTP_PROXY", "http_proxy", "ALL_PROXY"] {
        let mut proxy = Rig::with(Wire::Json, &[]);
        proxy.environment.push((variable, format!("http://{}", proxy.address())));
        proxy.server = vec!["http://mcp.invalid/mcp".to_owned()];
        proxy.verify(&[]).assert_failures(&[]);
        assert!(proxy.requests()[0].path.contains("mcp.invalid"));
    }
}

fn a_loopback_server_is_reached_without_the_proxy() {
    let (proxy, mut rig) = (Rig::with(Wire::Json, &[]), Rig::new(Wire::Json, protected()));
    rig.environment.push(("HTTP_PROXY", format!("http://{}", proxy.address())));
    rig.verify(WITH_TOKEN).assert_failures(&[]);
    assert!(proxy.requests().is_empty());
}
