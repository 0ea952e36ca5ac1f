"""Writes a program's files, and builds them with the sanitizer and without."""

import os
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from source import Program

TIME_LIMIT_S = 120


class BuildError(Exception):
    """A command failed. The message holds it and its output."""


@dataclass
class Builder:
    wrapper: str
    plain: str
    flags: list[str]  # For every instrumented file and link.

    def _commands(self, program: Program) -> list[list[str]]:
        common = ["-std=c++17", "-w", *(f for f in program.flags if not f.startswith("-fvptrsan"))]
        checks = [flag for flag in program.flags if flag.startswith("-fvptrsan")]
        commands, inputs = [], []
        for unit in program.units:
            compiler = [self.plain]
            if unit.is_instrumented:
                compiler = [self.wrapper, "-g", f"-fvptrsan={unit.mode}", *checks, *self.flags]
            stem = Path(unit.name).stem
            inputs.append(f"./lib{stem}.so" if unit.is_library else f"{stem}.o")
            stage = ["-fPIC", "-shared"] if unit.is_library else ["-c"]
            commands.append(
                [*compiler, *common, f"-O{unit.level}", *stage, unit.name, "-o", inputs[-1]])
        commands.append([self.wrapper, *self.flags, *inputs, "-o", "sanitized"])
        commands.append([self.plain, *common, "whole.cpp", "-o", "plain"])
        return commands

    def build(self, program: Program, folder: Path) -> None:
        """Leaves the programs `sanitized` and `plain`, and a build.sh that makes them again."""
        folder.mkdir(parents=True, exist_ok=True)
        for header in Path(__file__).parent.glob("*.h"):
            shutil.copy(header, folder)
        for file in program.files:
            (folder / file.name).write_text("".join(f"{line}\n" for line in file.lines))
        includes = "".join(f'#include "{unit.name}"\n' for unit in program.units)
        (folder / "whole.cpp").write_text(includes)
        commands = self._commands(program)
        (folder / "build.sh").write_text("".join(f"{shlex.join(words)}\n" for words in commands))
        for words in commands:
            result = run(words, folder)
            if result.returncode:
                raise BuildError(f"{shlex.join(words)}\n{result.stderr}")


def run(words: list[str], folder: Path) -> "subprocess.CompletedProcess[str]":
    try:
        return subprocess.run(words, cwd=folder, capture_output=True, text=True, errors="replace",
                              stdin=subprocess.DEVNULL, timeout=TIME_LIMIT_S, check=False)
    except subprocess.TimeoutExpired:
        return subprocess.CompletedProcess(words, os.EX_TEMPFAIL, "", "It ran out of time.\n")
