"""A generated program as text: its files, how each is built, and the faults that it holds."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

Mode = Literal["full", "objects", "plain"]

# The name of the one fault that only an option is sure to catch.
USE_AFTER_RETURN = "use after return"


@dataclass(eq=False)
class Line:
    """Marks become a trailing comment, so that a person can find the answer too."""

    text: str
    marks: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return f"{self.text} // {', '.join(self.marks)}" if self.marks else self.text


@dataclass(eq=False)
class File:
    name: str
    lines: list[Line] = field(default_factory=list)

    def add(self, text: str) -> Line:
        self.lines.append(Line(text))
        return self.lines[-1]


@dataclass(eq=False)
class Unit(File):
    """A translation unit. It becomes an object file, or a shared library of its own."""

    mode: Mode = "full"
    level: str = "0"
    is_library: bool = False
    carries_generations: bool = False  # It is built with -fvptrsan-check=recycled.

    @property
    def is_instrumented(self) -> bool:
        return self.mode != "plain"


@dataclass
class Fault:
    """What the program does wrong when its argument is `number`, and the right report."""

    number: int
    name: str
    kind: str  # Or several, separated by |.
    at: Line
    causes: list[Line]
    inside: Sequence[Line]  # The report may start at one of these, in a function that `at` calls.


@dataclass
class Program:
    header: File
    units: list[Unit]
    flags: list[str]
    standard: int = 17
    faults: list[Fault] = field(default_factory=list)
    # The classes of which uninstrumented code builds an object where one was destroyed.
    rebuilt_unseen: set[str] = field(default_factory=set)

    @property
    def files(self) -> list[File]:
        return [self.header, *self.units]

    def location(self, line: Line) -> str:
        file = next(file for file in self.files if line in file.lines)
        return f"{file.name}:{file.lines.index(line) + 1}"

    def add_fault(self, name: str, kind: str, at: Line, causes: list[Line],
                  inside: Sequence[Line] = ()) -> None:
        number = len(self.faults) + 1
        at.marks.append(f"FAULT {number} ({kind})")
        for cause in causes:
            cause.marks.append(f"CAUSE {number}")
        self.faults.append(Fault(number, name, kind, at, causes, inside))
