#!/usr/bin/env python3
"""Validate the JSON of `check` and `inventory` on the paths, and of `verify` on a sample server, against docs/.

`check-jsonschema` must be on PATH; `.ci/run` installs it.
"""

import argparse
import contextlib
import http.server
import json
import sys
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path

import sample_server
from validate_sarif import run

DOCS = Path(__file__).resolve().parents[2] / "docs"
SCHEMAS = {"check": "report.schema.json", "inventory": "inventory.schema.json", "verify": "verify.schema.json"}
TOKEN = "Bearer sample-token"

CALLS = """
[[call]]
tool = "echo"
arguments = { id = 7 }
save = { id = "/structuredContent/id" }

[[call]]
tool = "refuse"
arguments = { id = "${id}" }
expect = { error = true }

[[call]]
tool = "absent"
expect = { error = true }

[[call]]
tool = "summarise"
expect = { error = true }
"""


def closed(node: dict[str, object]) -> dict[str, object]:
    """The published schemas admit fields of later versions. Here, a field that they do not describe is an error."""
    return {**node, "additionalProperties": False} if "properties" in node else node


class ProtectedHandler(http.server.BaseHTTPRequestHandler):
    """The sample server behind a token. It checks no other header, so it fails."""

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status, body = 202, b""
        if self.headers["Authorization"] != TOKEN:
            status = 401
        elif "id" in request:
            is_legacy = self.headers["MCP-Protocol-Version"] in (None, "2025-11-25")
            status, body = 200, sample_server.answer(request, is_legacy).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass


@contextlib.contextmanager
def protected_server() -> Iterator[str]:
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), ProtectedHandler) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/mcp"
        finally:
            server.shutdown()


def validate_audit(program: str, command: str, paths: list[str], scratch: Path) -> None:
    report = scratch / f"{command}.json"
    run(program, command, *paths, "--format", "json", "--output", report, accept=(0, 1))
    packages = len(json.loads(report.read_text(encoding="utf-8"))["packages"])
    if not packages:
        sys.exit("No MCP package was found, so the report would prove nothing. Give a path with MCP code.")
    run("check-jsonschema", "--schemafile", scratch / SCHEMAS[command], report)
    print(f"{SCHEMAS[command]} accepts `{command}` on {packages} packages.", flush=True)


def validate_verify(program: str, scratch: Path) -> None:
    calls, reports = scratch / "calls.toml", []
    calls.write_text(CALLS, encoding="utf-8")

    def verify(name: str, status: int, fields: str, *arguments: str | Path) -> Path:
        """`fields` are those that the run is there to show."""
        report = scratch / f"verify-{name}.json"
        run(program, "verify", "--format", "json", "--output", report, *arguments, accept=(status,))
        text = report.read_text(encoding="utf-8")
        if missing := [field for field in fields.split() if f'"{field}":' not in text]:
            sys.exit(f"{report.name} lacks {', '.join(missing)}, so it would not prove the schema right about that.")
        reports.append(report)
        return report

    server = "--", sys.executable, sample_server.__file__
    passed = verify("pass", 0, "server_info instructions capabilities tools", *server)
    verify("failure", 1, "problems request reply required fix link", *server, "--faulty")
    verify("allowed", 0, "allowed", "--allow", "result-fields", *server, "--faulty")
    # The last call ends differently in the two eras.
    verify("calls", 1, "calls saved asked", "--calls", calls, "--against", passed, *server)
    verify("crash", 1, "stderr", "--", sys.executable, "-c", "raise SystemExit('no database')")
    with protected_server() as url:
        verify("http", 1, "no_credentials wrong_credentials foreign_origin", "--header", f"Authorization: {TOKEN}", url)
        verify("unauthorised", 2, "incomplete", url)
    run("check-jsonschema", "--schemafile", scratch / SCHEMAS["verify"], *reports)
    print(f"{SCHEMAS['verify']} accepts `verify` in {len(reports)} runs.", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", metavar="PATH")
    parser.add_argument("--bin", default="target/debug/mcp-migration-audit")
    args = parser.parse_args()
    run("check-jsonschema", "--check-metaschema", *(DOCS / name for name in SCHEMAS.values()))
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for name in SCHEMAS.values():
            schema = json.loads((DOCS / name).read_text(encoding="utf-8"), object_hook=closed)
            (scratch / name).write_text(json.dumps(schema), encoding="utf-8")
        for command in "check", "inventory":
            validate_audit(args.bin, command, args.paths, scratch)
        validate_verify(args.bin, scratch)


if __name__ == "__main__":
    main()
