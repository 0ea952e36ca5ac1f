"""Writes a program's files, and builds them with the sanitizer and without."""

import os
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from link import link_command, linker_flags
from source import Program

TIME_LIMIT_S = 120


class BuildError(Exception):
    """A command failed. The message holds it and its output."""


def _common_flags(program: Program) -> list[str]:
    return [f"-std=c++{program.standard}", "-w", "-c",
            *(flag for flag in program.flags if not flag.startswith("-fvptrsan"))]


def _run_all(commands: list[list[str]], folder: Path) -> None:
    for words in commands:
        result = run(words, folder)
        if result.returncode:
            raise BuildError(f"{shlex.join(words)}\n{result.stderr}")


@dataclass
class Builder:
    wrapper: str
    plain: str
    flags: list[str]  # For every instrumented file and link.

    def _commands(self, program: Program) -> list[list[str]]:
        common = _common_flags(program)
        checks = [flag for flag in program.flags if flag.startswith("-fvptrsan")]
        plain_link = [self.plain, *linker_flags()]
        checked_link = [self.wrapper, *linker_flags(), *self.flags]
        commands, inputs = [], []
        for unit in program.units:
            compiler, linker = [self.plain], plain_link
            if unit.is_instrumented:
                compiler = [self.wrapper, "-g1", f"-fvptrsan={unit.mode}", *checks, *self.flags]
                compiler += ["-fvptrsan-check=recycled"] * unit.carries_generations
                linker = checked_link
            stem = Path(unit.name).stem
            inputs.append(f"./lib{stem}.so" if unit.is_library else f"{stem}.o")
            commands.append([*compiler, *common, f"-O{unit.level}", *["-fPIC"] * unit.is_library,
                             unit.name])
            if unit.is_library:
                commands.append(link_command([*linker, "-shared"], [f"{stem}.o"], inputs[-1]))
        commands.append(link_command(checked_link, inputs, "sanitized"))
        return commands

    def _plain_commands(self, program: Program) -> list[list[str]]:
        return [[self.plain, *_common_flags(program), "whole.cpp"],
                link_command([self.plain, *linker_flags()], ["whole.o"], "plain")]

    def build(self, program: Program, folder: Path) -> None:
        """Leaves the program `sanitized`, and a build.sh that makes both it and `plain`."""
        folder.mkdir(parents=True, exist_ok=True)
        for header in Path(__file__).parent.glob("*.h"):
            shutil.copy(header, folder)
        for file in program.files:
            (folder / file.name).write_text("".join(f"{line}\n" for line in file.lines))
        includes = "".join(f'#include "{unit.name}"\n' for unit in program.units)
        (folder / "whole.cpp").write_text(includes)
        commands = self._commands(program)
        script = map(shlex.join, commands + self._plain_commands(program))
        (folder / "build.sh").write_text("".join(f"{line}\n" for line in script))
        _run_all(commands, folder)

    def build_plain(self, program: Program, folder: Path) -> None:
        """Adds the program `plain` to a folder that `build` has filled."""
        _run_all(self._plain_commands(program), folder)


def run(words: list[str], folder: Path, options: str = "") -> "subprocess.CompletedProcess[str]":
    try:
        return subprocess.run(words, cwd=folder, capture_output=True, text=True, errors="replace",
                              stdin=subprocess.DEVNULL, timeout=TIME_LIMIT_S, check=False,
                              env={**os.environ, "VPTRSAN_OPTIONS": options})
    except subprocess.TimeoutExpired:
        return subprocess.CompletedProcess(words, os.EX_TEMPFAIL, "", "It ran out of time.\n")
