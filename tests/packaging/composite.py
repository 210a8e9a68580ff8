"""Runs the shell steps of a composite action as GitHub's runner would, and records the steps that use other actions.

It knows only the expressions that action.yml has, and raises an error for any other.
"""

import re
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass
class Result:
    status: int = 0
    log: str = ""
    summary: str = ""
    uploads: list[dict[str, str]] = field(default_factory=list)
    outputs: dict[str, str] = field(default_factory=dict)


def evaluate(expression: str, context: dict[str, str]) -> str:
    """False is the empty string."""
    expression = expression.strip()
    if "||" in expression:
        return next(filter(None, (evaluate(part, context) for part in expression.split("||"))), "")
    if "&&" in expression:
        return "true" if all(evaluate(part, context) for part in expression.split("&&")) else ""
    if comparison := re.fullmatch(r"(\S+) ([=!])= '(.*)'", expression):
        name, operator, literal = comparison.groups()
        return "true" if (evaluate(name, context) == literal) == (operator == "=") else ""
    return (
        context.get(expression, "") if re.fullmatch(r"steps\.\w+\.outputs\.[\w-]+", expression) else context[expression]
    )


def run(action: dict[str, Any], given: dict[str, str], cwd: Path, environment: dict[str, str]) -> Result:
    """`given` holds the `inputs.` and `github.` values."""
    context = {f"inputs.{name}": spec.get("default", "") for name, spec in action["inputs"].items()}
    context |= {"github.action_repository": "", "github.action_ref": ""}
    assert given.keys() <= context.keys(), given
    context |= given

    def expand(values: dict[str, str]) -> dict[str, str]:
        return {
            key: re.sub(r"\$\{\{(.*?)}}", lambda it: evaluate(it[1], context), text) for key, text in values.items()
        }

    result = Result()
    for step in action["runs"]["steps"]:
        if result.status != 0 or ("if" in step and not evaluate(step["if"], context)):
            continue
        if "uses" in step:
            result.uploads.append(expand(step["with"]))
            continue
        assert step["shell"] == "bash" and "${{" not in step["run"], step
        with tempfile.NamedTemporaryFile("r") as outputs, tempfile.NamedTemporaryFile("r") as summary:
            files = {"GITHUB_OUTPUT": outputs.name, "GITHUB_STEP_SUMMARY": summary.name}
            done = subprocess.run(
                ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]],
                cwd=cwd,
                env=environment | files | expand(step.get("env", {})),
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
            )
            result.status = done.returncode
            result.log += done.stdout
            result.summary += summary.read()
            for line in outputs.read().splitlines():
                name, value = line.split("=", 1)
                context[f"steps.{step['id']}.outputs.{name}"] = value
    result.outputs = expand({name: spec["value"] for name, spec in action["outputs"].items()})
    return result
