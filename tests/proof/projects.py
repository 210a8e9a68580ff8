"""Makes a project of each program that has a recipe pasted in: one that can be both audited and started."""

import json
import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import sdks
from servers import Command

HERE = Path(__file__).resolve().parent
FIXTURES = HERE / "fixtures"
HELD_BACK = "held_back"


@dataclass(frozen=True)
class Project:
    directory: Path
    command: Command


def build_typescript(programs: Mapping[str, str]) -> dict[str, Project]:
    # Inside the npm project, where Node finds the pinned packages.
    root = _emptied(sdks.node_project() / "recipes")
    used = [f"@modelcontextprotocol/{name}" for name in ("client", "express", "node", "server")]
    dependencies = {name: sdks.NPM[name] for name in [*used, "cors", "express", "zod"]}
    manifest = json.dumps({"type": "module", "dependencies": dependencies})
    for name, program in programs.items():
        _write(root / name, {"package.json": manifest, "main.ts": program}, "shop.ts")
    options = {"strict": True, "skipLibCheck": True, "target": "ES2022", "module": "NodeNext"}
    # Apart from the sources, so that the audit does not see the same code twice.
    output = {"rootDir": ".", "outDir": "../recipes-built"}
    (root / "tsconfig.json").write_text(json.dumps({"compilerOptions": options | output}))
    sdks.require(sdks.node_tool("typescript/bin/tsc"), root)
    return {name: Project(root / name, ["node", root / output["outDir"] / name / "main.js"]) for name in programs}


def build_python(programs: Mapping[str, str]) -> dict[str, Project]:
    root = _emptied(sdks.WORK / "python-recipes")
    for name, program in programs.items():
        used = ["mcp", "fastmcp"] if "from fastmcp " in program else ["mcp"]
        requirements = "".join(f"{package}=={sdks.PYPI['modern'][package]}\n" for package in used)
        _write(root / name, {"requirements.txt": requirements, "main.py": program}, "shop.py")
    # `-E` ignores PYTHONDONTWRITEBYTECODE, with which every start would compile the SDK again.
    return {name: Project(root / name, [sdks.python("modern"), "-E", root / name / "main.py"]) for name in programs}


def build_rust(programs: Mapping[str, str]) -> dict[str, Project]:
    """Compiles the programs, and the server `HELD_BACK`, as modules of one binary, which is linked only once."""
    crate = sdks.cargo_project("rust-recipes", "modern")
    root = _emptied(crate / "src")
    for name, program in programs.items():
        _write(root / name, {"Cargo.toml": (crate / "Cargo.toml").read_text()})
        _write(root / name / "src", {"main.rs": program}, "shop.rs")
    paths = {name: f"{name}/src/main.rs" for name in programs} | {HELD_BACK: str(HERE / "peers" / "held_back.rs")}
    modules = "".join(f"#[path = {json.dumps(path)}] mod {name};\n" for name, path in paths.items())
    arms = "".join(f'"{name}" => {name}::main(),\n' for name in paths)
    main = f"fn main() -> anyhow::Result<()> {{ match &*std::env::args().nth(1).unwrap() {{ {arms} _ => panic!() }} }}"
    (root / "main.rs").write_text(f"#![allow(unused, deprecated)]\n{modules}{main}\n")
    done = sdks.cargo_build(crate)
    if done.returncode != 0:
        raise sdks.SetupError(f"the recipes in {root} do not build:\n{done.stderr}")
    return {name: Project(root / name if name in programs else root, [_binary(crate), name]) for name in paths}


BUILDERS: dict[str, Callable[[Mapping[str, str]], dict[str, Project]]] = {
    "typescript": build_typescript,
    "python": build_python,
    "rust": build_rust,
}


def _binary(crate: Path) -> Path:
    return sdks.CARGO_TARGET / "debug" / crate.name


def _emptied(directory: Path) -> Path:
    shutil.rmtree(directory, ignore_errors=True)
    directory.mkdir(parents=True)
    return directory


def _write(directory: Path, files: Mapping[str, str], *shared: str) -> None:
    directory.mkdir()
    for name, text in files.items():
        (directory / name).write_text(text, encoding="utf-8")
    for name in shared:
        shutil.copy(FIXTURES / name, directory)
