"""A release's files, with a shell script standing in for each binary that was not built."""

import json
import subprocess
import sys
import tarfile
import tomllib
import zipfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
CRATE = tomllib.loads((ROOT / "Cargo.toml").read_text(encoding="utf-8"))["package"]
NAME: str = CRATE["name"]
VERSION: str = CRATE["version"]
PLATFORMS: list[dict[str, str]] = json.loads((ROOT / "packaging/platforms.json").read_text(encoding="utf-8"))


def add_missing_wheels(wheels: Path, program: bytes = b'#!/bin/sh\nexec sh "$@"\n') -> None:
    wheels.mkdir(exist_ok=True)
    stem = f"{NAME.replace('-', '_')}-{VERSION}"
    for platform in PLATFORMS:
        if not any(wheels.glob(f"*-{platform['wheel']}.whl")):
            with zipfile.ZipFile(wheels / f"{stem}-py3-none-{platform['wheel'].replace('*', '_1')}.whl", "w") as wheel:
                wheel.writestr(f"{stem}.data/scripts/{NAME}{'.exe' if 'win32' in platform['name'] else ''}", program)


def assemble(wheels: Path, out: Path, *flags: str) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, str(ROOT / "packaging/assemble.py"), str(wheels), str(out), *flags]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def npm_packages(out: Path) -> dict[Path, dict[str, Any]]:
    """Each tarball, with its package.json."""
    packages = {}
    for tarball in (out / "npm").iterdir():
        with tarfile.open(tarball) as tar:
            manifest = tar.extractfile("package/package.json")
            assert manifest is not None
            packages[tarball] = json.load(manifest)
    return packages
