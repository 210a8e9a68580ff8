//! What the mock was sent. It is a file, since on stdio a run starts several processes.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// On stdio it has only a body.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Request {
    pub verb: String,
    pub path: String,
    /// By their names in lower case.
    pub headers: BTreeMap<String, String>,
    pub body: Value,
}

impl Request {
    pub fn method(&self) -> &str {
        self.body["method"].as_str().unwrap_or_default()
    }

    pub fn params(&self) -> &Value {
        &self.body["params"]
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(String::as_str)
    }

    /// The protocol version in `_meta`, which only a 2026-07-28 client sends.
    pub fn version(&self) -> Option<&str> {
        self.params()["_meta"]["io.modelcontextprotocol/protocolVersion"].as_str()
    }
}

pub struct Journal(PathBuf);

impl Journal {
    pub fn in_folder(folder: &Path) -> Self {
        Self(folder.join("journal.jsonl"))
    }

    pub fn record(&self, request: &Request) {
        // The folder is gone if the test has ended.
        if let Ok(mut file) = File::options().append(true).create(true).open(&self.0) {
            file.write_all((serde_json::to_string(request).unwrap() + "\n").as_bytes()).unwrap();
        }
    }

    /// Leaves out a line that is still being written.
    pub fn requests(&self) -> Vec<Request> {
        let text = fs::read_to_string(&self.0).unwrap_or_default();
        text.split_inclusive('\n').filter_map(|line| serde_json::from_str(line.strip_suffix('\n')?).ok()).collect()
    }
}
