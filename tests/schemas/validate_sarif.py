#!/usr/bin/env python3
"""Audit each path, and validate its SARIF with Microsoft's multitool and, if one is given, the JSON Schema.

`Sarif.Multitool` and `check-jsonschema` must be on PATH; `.ci/run` installs both.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

# SARIF2006 would request every URL in the file.
MULTITOOL_CONFIG = """<Properties>
  <Properties Key="SARIF2006.UrisShouldBeReachable.Options">
    <Property Key="RuleEnabled" Value="Disabled" Type="Driver.RuleEnabledState" />
  </Properties>
</Properties>
"""

# The one warning that is let pass, spelled as the multitool has it: the project has no URL for `informationUri`.
NO_HOME_PAGE = "Warning_ProvideToolnformationUri"


def run(*command: str | Path, accept: tuple[int, ...] = (0,)) -> None:
    # Without this, the multitool's .NET runtime needs the system's ICU library.
    environment = {**os.environ, "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"}
    try:
        done = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8", check=False)
    except FileNotFoundError:
        sys.exit(f"{command[0]}: no such program. Run this through .ci/run, which installs and builds what it needs.")
    if done.returncode not in accept:
        sys.exit(f"{command[0]} exited with {done.returncode}:\n{done.stdout}{done.stderr}")


def write_report(program: str, path: str, report: Path) -> int:
    """Audit `path` into `report`, and return the number of results."""
    run(program, "check", path, "--format", "sarif", "--output", report, accept=(0, 1))
    results = len(json.loads(report.read_text(encoding="utf-8"))["runs"][0]["results"])
    if not results:
        sys.exit(f"{path}: no findings, so its SARIF would prove nothing. Give a path with legacy MCP code.")
    return results


def multitool_problems(reports: list[Path], scratch: Path) -> list[str]:
    """What the multitool objects to. It exits with 0 whatever it finds, so its own log is the verdict."""
    config, log = scratch / "config.xml", scratch / "multitool.json"
    config.write_text(MULTITOOL_CONFIG, encoding="utf-8")
    run("Sarif.Multitool", "validate", *reports, "--rule-kind", "Sarif;Ghas", "--config", config, "-o", log)
    verdict = json.loads(log.read_text(encoding="utf-8-sig"))["runs"][0]
    results = [result for result in verdict["results"] if result["message"].get("id") != NO_HOME_PAGE]
    problems = [f"{result['ruleId']}: {json.dumps(result['message'])}" for result in results]
    problems += [
        f"the multitool failed: {json.dumps(call)}"
        for call in verdict["invocations"]
        if not call["executionSuccessful"]
    ]
    return problems


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", metavar="PATH")
    parser.add_argument("--bin", default="target/debug/mcp-migration-audit")
    parser.add_argument("--schema", type=Path, help="the SARIF 2.1.0 JSON Schema")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        reports = [scratch / f"report-{number}.sarif" for number in range(len(args.paths))]
        for path, report in zip(args.paths, reports, strict=True):
            print(f"{report.name}: {write_report(args.bin, path, report)} results for {path}", flush=True)
        if args.schema:
            run("check-jsonschema", "--schemafile", args.schema, *reports)
            print("The schema accepts them.", flush=True)
        if problems := multitool_problems(reports, scratch):
            sys.exit("\n".join(problems))
        print("The multitool accepts them.")


if __name__ == "__main__":
    main()
