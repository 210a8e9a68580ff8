#!/usr/bin/env python3
"""Audit the paths, and validate the JSON of `check` and of `inventory` against the schemas in docs/.

`check-jsonschema` must be on PATH; `.ci/run` installs it.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from validate_sarif import run

DOCS = Path(__file__).resolve().parent.parent / "docs"
SCHEMAS = {"check": "report.schema.json", "inventory": "inventory.schema.json"}


def closed(node: dict[str, object]) -> dict[str, object]:
    """The published schemas admit fields of later versions. Here, a field that they do not describe is an error."""
    return {**node, "additionalProperties": False} if "properties" in node else node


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
        for command, name in SCHEMAS.items():
            report = scratch / f"{command}.json"
            run(args.bin, command, *args.paths, "--format", "json", "--output", report, accept=(0, 1))
            packages = len(json.loads(report.read_text(encoding="utf-8"))["packages"])
            if not packages:
                sys.exit("No MCP package was found, so the report would prove nothing. Give a path with MCP code.")
            run("check-jsonschema", "--schemafile", scratch / name, report)
            print(f"{name} accepts `{command}` on {packages} packages.", flush=True)


if __name__ == "__main__":
    main()
