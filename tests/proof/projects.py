"""Makes a project of each program that has code pasted in: one that can be both audited and started."""

import json
import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import sdks
from servers import Command, Server

HERE = Path(__file__).resolve().parent
FIXTURES = HERE / "fixtures"
LANGUAGES = {"typescript-sdk": "typescript", "mcp": "python", "fastmcp": "python", "rmcp": "rust"}
SUFFIXES = {"typescript": ".ts", "python": ".py", "rust": ".rs"}


@dataclass(frozen=True)
class Group:
    """Programs that are built together, on one generation of an SDK. Each gets the `shared` modules of `fixtures/`."""

    name: str
    generation: str
    shared: Sequence[str]


@dataclass(frozen=True)
class Project:
    directory: Path
    command: Command

    @property
    def server(self) -> Server:
        """A program that serves both transports chooses by `PORT`."""
        return Server(self.directory, self.command, lambda _: self.command)


def fixture(sdk: str, name: str) -> str:
    return (FIXTURES / sdk / f"{name}{SUFFIXES[LANGUAGES[sdk]]}").read_text(encoding="utf-8")


def build_typescript(group: Group, programs: Mapping[str, str]) -> dict[str, Project]:
    # Inside the npm project, where Node finds the pinned packages.
    root = _emptied(sdks.node_project() / group.name)
    used = [f"@modelcontextprotocol/{name}" for name in ("client", "express", "node", "server")]
    dependencies = {name: sdks.NPM[name] for name in [*used, "cors", "express", "zod"]}
    manifest = json.dumps({"type": "module", "dependencies": dependencies})
    for name, program in programs.items():
        _write(root / name, {"package.json": manifest, "main.ts": program}, group.shared, ".ts")
    options = {"strict": True, "skipLibCheck": True, "target": "ES2022", "module": "NodeNext"}
    # Apart from the sources, so that the audit does not see the same code twice.
    output = {"rootDir": ".", "outDir": f"../{group.name}-built"}
    (root / "tsconfig.json").write_text(json.dumps({"compilerOptions": options | output}))
    sdks.require(sdks.node_tool("typescript/bin/tsc"), root)
    return {name: Project(root / name, ["node", root / output["outDir"] / name / "main.js"]) for name in programs}


def build_python(group: Group, programs: Mapping[str, str]) -> dict[str, Project]:
    root = _emptied(sdks.WORK / f"python-{group.name}")
    for name, program in programs.items():
        used = ["mcp", "fastmcp"] if "from fastmcp " in program else ["mcp"]
        requirements = "".join(f"{package}=={sdks.PYPI[group.generation][package]}\n" for package in used)
        _write(root / name, {"requirements.txt": requirements, "main.py": program}, group.shared, ".py")
    # `-E` ignores PYTHONDONTWRITEBYTECODE, with which every start would compile the SDK again.
    python = sdks.python(group.generation)
    return {name: Project(root / name, [python, "-E", root / name / "main.py"]) for name in programs}


def build_rust(group: Group, programs: Mapping[str, str]) -> dict[str, Project]:
    """Compiles the programs as modules of one binary, which is linked only once."""
    crate = sdks.cargo_project(f"rust-{group.name}", group.generation)
    root = _emptied(crate / "src")
    for name, program in programs.items():
        _write(root / name, {"Cargo.toml": (crate / "Cargo.toml").read_text()})
        _write(root / name / "src", {"main.rs": program}, group.shared, ".rs")
    paths = {name: f"{name}/src/main.rs" for name in programs}
    modules = "".join(f"#[path = {json.dumps(path)}] mod {name};\n" for name, path in paths.items())
    arms = "".join(f'"{name}" => {name}::main(),\n' for name in paths)
    main = f"fn main() -> anyhow::Result<()> {{ match &*std::env::args().nth(1).unwrap() {{ {arms} _ => panic!() }} }}"
    (root / "main.rs").write_text(f"#![allow(unused, deprecated)]\n{modules}{main}\n")
    done = sdks.cargo_build(crate)
    if done.returncode != 0:
        raise sdks.SetupError(f"the programs in {root} do not build:\n{done.stderr}")
    return {name: Project(root / name, [_binary(crate), name]) for name in paths}


BUILDERS: dict[str, Callable[[Group, Mapping[str, str]], dict[str, Project]]] = {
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


def _write(directory: Path, files: Mapping[str, str], shared: Sequence[str] = (), suffix: str = "") -> None:
    directory.mkdir()
    for name, text in files.items():
        (directory / name).write_text(text, encoding="utf-8")
    for name in shared:
        shutil.copy(FIXTURES / f"{name}{suffix}", directory)
