//! Audits the examples of `rules/suggestions/`: each `before` must trigger its rule, and no `after` may.

use std::fs;
use std::path::Path;

use serde::Deserialize;

use super::fixtures::audit;
use mcp_migration_audit::audit::Options;
use mcp_migration_audit::catalog::Catalog;
use mcp_migration_audit::model::Severity;
use mcp_migration_audit::project::Language;

#[derive(Deserialize)]
struct File {
    suggestion: Vec<toml::Table>,
}

#[derive(Deserialize)]
struct Example {
    language: Language,
    sdk: String,
    file: Option<String>,
    before_on: Option<String>,
    before: String,
    after: String,
}

const NPM: &str = r#"{ "dependencies": { "@modelcontextprotocol/sdk": "1.32.3", "@modelcontextprotocol/server": "2.6.0",
    "@modelcontextprotocol/client": "2.6.0", "@modelcontextprotocol/node": "2.1.2" } }"#;

impl Example {
    fn manifest(&self, is_modern: bool) -> (&'static str, String) {
        let pick = |modern, legacy| if is_modern { modern } else { legacy };
        match self.language {
            // No release speaks 2026-07-28, so an `after` is code that the same one runs.
            Language::TypeScript if self.sdk == "fastmcp-js" => {
                ("package.json", r#"{ "dependencies": { "fastmcp": "4.20.16" } }"#.to_owned())
            }
            Language::TypeScript => ("package.json", NPM.to_owned()),
            Language::Python => {
                let wrapper = if self.sdk == "fastmcp" { pick("fastmcp==4.2.10", "fastmcp==3.4.16") } else { "" };
                ("requirements.txt", format!("{}\n{wrapper}\n", pick("mcp==2.4.1", "mcp==1.30.0")))
            }
            Language::Rust => (
                "Cargo.toml",
                format!("[package]\nname = \"shop\"\n[dependencies]\nrmcp = \"{}\"\n", pick("3.16", "0.10")),
            ),
        }
    }

    /// The file name of an example that is source code, and a small HTTP server to go with one that is not.
    fn source(&self, manifest: &str) -> (&'static str, &'static str) {
        let server = match (self.language, &*self.sdk) {
            (Language::TypeScript, _) if manifest.contains("mcp-handler") => {
                "import { createMcpHandler } from 'mcp-handler'; createMcpHandler((server) => server.tool('a', () => ({})));"
            }
            (Language::TypeScript, _) if manifest.contains("fastmcp") => "import { FastMCP } from 'fastmcp';",
            (Language::TypeScript, _) if manifest.contains("/server\"") => {
                "import { createMcpHandler } from '@modelcontextprotocol/server'; createMcpHandler(build);"
            }
            (Language::TypeScript, _) => "import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';",
            (Language::Python, "fastmcp") if manifest.contains(">=3.0") => {
                "from fastmcp import FastMCP\nfrom mcp import McpError"
            }
            (Language::Python, "fastmcp") => "from fastmcp import FastMCP\nFastMCP().http_app()",
            (Language::Python, _) if manifest.contains(">=1") => "from mcp.server.fastmcp import FastMCP",
            (Language::Python, _) => "from mcp.server import MCPServer\nMCPServer().streamable_http_app()",
            (Language::Rust, _) if manifest.contains("\">=") => "use rmcp::transport::SseServer;",
            (Language::Rust, _) => "fn serve() { rmcp::transport::StreamableHttpService::new(make, manager, config); }",
        };
        (["main.ts", "main.py", "src/lib.rs"][self.language as usize], server)
    }

    /// The worst finding of a rule in a project that consists of one example.
    fn worst(&self, rule: &str, text: &str, is_modern: bool) -> Option<Severity> {
        let folder = tempfile::Builder::new().prefix("example").tempdir().unwrap();
        let whole: Vec<_> = text.lines().map(|line| line.strip_prefix('~').unwrap_or(line)).collect();
        let (whole, (manifest_name, manifest)) = (whole.join("\n"), self.manifest(is_modern));
        let is_manifest = self.file.as_ref().is_some_and(|file| !file.ends_with(".conf"));
        let (source_name, server) = self.source(if is_manifest { &whole } else { &manifest });
        fs::create_dir(folder.path().join("src")).unwrap();
        let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
        write(source_name, server);
        if !is_manifest {
            write(manifest_name, &manifest);
        }
        write(self.file.as_deref().unwrap_or(source_name), &whole);
        let findings = audit(folder.path(), Options::default()).findings;
        findings.iter().filter(|finding| finding.rule == rule).map(|finding| finding.severity).min()
    }
}

#[test]
fn each_before_triggers_its_rule_and_no_after_does() {
    let mut faults = Vec::new();
    for rule in &Catalog::builtin().rules {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("rules/suggestions/{}.toml", rule.id));
        let file: File = toml::from_str(&fs::read_to_string(path).unwrap()).unwrap();
        for (number, (entry, shown)) in (1..).zip(file.suggestion.into_iter().zip(rule.suggestions())) {
            if !entry.contains_key("before") {
                continue;
            }
            let example: Example = entry.try_into().unwrap();
            let name = format!("{}#{number} ({})", rule.id, shown.audience);
            let is_modern = example.before_on.is_some() || rule.id == "sticky-routing";
            if example.worst(&rule.id, &example.before, is_modern).is_none() {
                faults.push(format!("{name}: `before` is not reported"));
            }
            // What serves both versions keeps the old path, as `compat`.
            if let Some(severity) = example.worst(&rule.id, &example.after, true).filter(|&it| it != Severity::Compat) {
                faults.push(format!("{name}: `after` is {}", severity.id()));
            }
        }
    }
    assert!(faults.is_empty(), "\n{}\n", faults.join("\n"));
}
