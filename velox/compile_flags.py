"""Prints the compiler and the flags with which a CMake build compiles Velox.

A plug-in shares Velox's classes, whose layout depends on those flags. Usage: compile_flags.py BUILD_FOLDER
"""

import json
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path

WITNESS = "velox/exec/Task.cpp"


def shared_words(words: list[str], directory: Path) -> Iterator[str]:
    """Yields the compiler, and the flags that affect headers or code. Folders become absolute system ones."""
    rest = iter(words[1:] if Path(words[0]).name in ("ccache", "sccache") else words)
    yield next(rest)
    for word in rest:
        if word.startswith(("-I", "-isystem")):
            yield f"-isystem{directory / (word.removeprefix('-isystem').removeprefix('-I') or next(rest))}"
        elif word.startswith(("-D", "-U", "-std", "-m", "-f")):
            yield word


def main(build: Path) -> None:
    database = build / "compile_commands.json"
    if not database.is_file():
        sys.exit(f"{database} is missing: VELOX_BUILD must be a CMake build with CMAKE_EXPORT_COMPILE_COMMANDS on")
    for entry in json.loads(database.read_text()):
        if entry["file"].endswith(WITNESS):
            print(shlex.join(shared_words(shlex.split(entry["command"]), Path(entry["directory"]))))
            return
    sys.exit(f"{database} does not compile {WITNESS}: VELOX_BUILD must be a build of Velox or of a worker")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
