"""Reads a corpus case's markers, and grades a run against them. README.md describes both."""

import re
from dataclasses import dataclass
from pathlib import Path

SOURCE_SUFFIXES = (".c", ".cpp")
REPORT = re.compile(r"ERROR: VptrSanitizer: ([\w-]+)")
FRAME = re.compile(r"\s*#\d+ ")
LOCATION = re.compile(r"([\w.+-]+\.(?:cpp|c|h)):(\d+)")
CRASH_KINDS = {"SEGV", "BUS", "ILL", "FPE", "ABRT", "TRAP", "stack-overflow"}


def is_case_folder(folder: Path) -> bool:
    return any((folder / f"main{suffix}").exists() for suffix in SOURCE_SUFFIXES)


def read_directive(name: str, files: list[Path]) -> str:
    pattern = re.compile(rf"^\s*//\s*{name}:(.*)$", re.MULTILINE)
    return " ".join(value.strip() for file in files for value in pattern.findall(file.read_text()))


def first_stack(report: str) -> str:
    """The report's first line and the run of frames that follows it."""
    head, *rest = report.splitlines()
    frames: list[str] = []
    for line in rest:
        if FRAME.match(line):
            frames.append(line)
        elif frames:
            break
    return "\n".join([head, *frames])


@dataclass(frozen=True)
class Case:
    files: list[Path]

    @staticmethod
    def of(source: Path) -> "Case":
        """The case that a source file belongs to."""
        if is_case_folder(source.parent):
            return Case(sorted(file for file in source.parent.iterdir() if file.is_file()))
        return Case([source])

    @property
    def sources(self) -> list[Path]:
        return [file for file in self.files if file.suffix in SOURCE_SUFFIXES]

    @property
    def kinds(self) -> list[str]:
        return read_directive("KIND", self.files).replace("|", " ").split()

    def marked(self, marker: str) -> set[tuple[str, str]]:
        return {
            (file.name, str(number))
            for file in self.files
            for number, line in enumerate(file.read_text().splitlines(), 1)
            if re.search(rf"\S.*//\s*(?:(?:FAULT|CAUSE)\s+)?{marker}\b", line)
        }

    def grade(self, status: int, stderr: str) -> str:
        found = REPORT.search(stderr)
        if self.kinds == ["none"]:
            if found and found[1] not in CRASH_KINDS:
                return "false-alarm"
            return "clean" if status == 0 and not found else "broke"
        if not found:
            return "crash" if status < 0 or status == 127 or "Sanitizer" in stderr else "missed"
        report = stderr[found.start():]
        faults = self.marked("FAULT")
        if faults and not faults & set(LOCATION.findall(first_stack(report))):
            return "crash" if found[1] in CRASH_KINDS else "elsewhere"
        names_causes = self.marked("CAUSE") <= set(LOCATION.findall(report))
        return "exact" if found[1] in self.kinds and status != 0 and names_causes else "located"
