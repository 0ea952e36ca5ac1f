"""A stage is one function that tests the uses of members, with classes that are all its own."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random

from source import File, Line, Program, Unit


@dataclass
class Stage:
    rng: Random
    program: Program
    number: int
    home: Unit  # It is in full mode, and holds the stage's function.
    is_shared: bool  # The classes are in the header. Otherwise only `home` knows them.
    is_coroutine: bool
    subject: str = ""  # The class that the stage's pointer points to.
    body: File = field(default_factory=lambda: File(""))

    def __post_init__(self) -> None:
        self._is_internal = not self.is_shared and self.rng.random() < 0.4

    @property
    def pointer(self) -> str:
        return f"p{self.number}"

    @property
    def is_checked_without_vptr(self) -> bool:
        """No uninstrumented code could have built one of the stage's classes."""
        return not self.is_shared or all(unit.mode == "full" for unit in self.program.units)

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def declare(self, text: str) -> Line:
        """Adds a line to the definitions of the stage's classes."""
        return (self.program.header if self.is_shared else self.home).add(text)

    def begin_classes(self) -> None:
        if self._is_internal:
            self.declare("namespace {")

    def end_classes(self, subject: str) -> None:
        if self._is_internal:
            self.declare("} // namespace")
        self.subject = subject
        self.home.add(f"static {subject} *{self.pointer};")

    def any_unit(self) -> Unit:
        return self.rng.choice(self.program.units) if self.is_shared else self.home

    def checked_unit(self) -> Unit:
        unit = self.any_unit()
        return unit if unit.mode == "full" else self.home

    def unchecked_unit(self) -> Unit | None:
        units = [unit for unit in self.program.units if unit.mode != "full"]
        return self.rng.choice(units) if units and self.is_shared else None

    def add(self, statement: str) -> Line:
        """Adds a statement to the stage's function. In it, @ stands for the pointer."""
        return self.body.add(f"  {statement.replace('@', self.pointer)}")

    def suspend(self) -> None:
        if self.is_coroutine and self.chance(0.6):
            self.add("co_await Pause();")

    def call(self, unit: Unit, statement: str) -> Line:
        """Has a new function in `unit` run the statement, at times on another thread."""
        name = f"act{self.number}_{len(self.body.lines)}"
        if unit is not self.home:
            self.declare(f"void {name}({self.subject} *it);")
        line = unit.add(f"void {name}({self.subject} *it) {{ {statement.replace('@', 'it')} }}")
        self.add(f"run_in_thread([] {{ {name}(@); }});" if self.chance(0.1) else f"{name}(@);")
        return line

    def step(self, unit: Unit, statement: str) -> Line:
        is_inline = unit is self.home and self.chance(0.6)
        return self.add(statement) if is_inline else self.call(unit, statement)

    def inject(self, name: str, kind: str, statement: str, causes: Sequence[Line],
               inside: Sequence[Line] = (), alone: bool = False) -> None:
        """With `alone`, the faulty statement has a function to itself."""
        self.add(f"if (fault == {len(self.program.faults) + 1}) {{")
        # A tail call would take the faulting line out of the stack.
        at = (self.call if alone else self.step)(self.checked_unit(), f'{statement} asm("");')
        self.add("}")
        self.program.add_fault(name, kind, at, list(causes), inside)

    def finish(self) -> str:
        """Writes the stage's function, and returns its name."""
        name = f"stage{self.number}"
        self.program.header.add(f"void {name}();")
        self.home.add(f"static Task {name}_task() {{" if self.is_coroutine else f"void {name}() {{")
        self.home.lines += self.body.lines
        if self.is_coroutine:
            self.home.add("  co_return;")
            self.home.add("}")
            self.home.add(f"void {name}() {{")
            self.home.add(f"  {name}_task().finish();")
        self.home.add("}")
        return name
