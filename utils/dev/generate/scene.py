"""A scene is one function that follows one object from its construction to past its end."""

from dataclasses import dataclass, field
from random import Random

from hierarchy import Class
from source import File, Line, Program, Unit


@dataclass
class View:
    """A variable that points to one subobject."""

    name: str
    path: tuple[Class, ...]

    @property
    def cls(self) -> Class:
        return self.path[-1]


@dataclass
class Scene:
    rng: Random
    program: Program
    name: str
    cls: Class
    unit: Unit  # Holds the scene's function.
    owner: Unit  # Constructs and destroys the object, where the storage lets another file do so.
    views: list[View] = field(default_factory=list)  # The first is `p`, the complete object.
    body: File = field(default_factory=lambda: File(""))

    def add(self, statement: str) -> Line:
        return self.body.add(f"  {statement}")

    def _define(self, unit: Unit, result: str, parameter: str, body: str) -> tuple[str, Line]:
        name = f"step{len(self.program.header.lines)}"
        self.program.header.add(f"{result} {name}({parameter});")
        return name, unit.add(f"{result} {name}({parameter}) {{ {body} }}")

    def _is_inline(self, unit: Unit) -> bool:
        return unit is self.unit and self.rng.random() < 0.7

    def step(self, unit: Unit, view: View, statement: str) -> Line:
        """Has code in `unit` run `statement`, in which @ stands for the view."""
        if self._is_inline(unit):
            return self.add(statement.replace("@", view.name))
        name, line = self._define(unit, "void", f"{view.cls} *it", statement.replace("@", "it"))
        self.add(f"{name}({view.name});")
        return line

    def make(self, expression: str) -> Line:
        """Has the owner compute `p` from the old one, for which @ stands."""
        if self._is_inline(self.owner):
            return self.add(f"p = {expression.replace('@', 'p')};")
        body = f"return {expression.replace('@', 'it')};"
        name, line = self._define(self.owner, f"{self.cls} *", f"{self.cls} *it", body)
        self.add(f"p = {name}(p);")
        return line

    def begin(self) -> None:
        paths = [path for path in self.cls.subobjects()[1:] if path[-1].has_function]
        chosen = self.rng.sample(paths, min(len(paths), 3))
        self.views = [View("p", (self.cls,))]
        self.views += [View(f"v{i}", path) for i, path in enumerate(chosen)]
        for view in self.views:
            self.add(f"{view.cls} *{view.name} = nullptr;")

    def aim_views(self) -> None:
        for view in self.views[1:]:
            pointer = "p"
            for base in view.path[1:]:
                pointer = f"static_cast<{base} *>({pointer})"
            self.add(f"{view.name} = {pointer};")

    def end(self) -> None:
        self.program.header.add(f"void {self.name}();")
        self.unit.add(f"void {self.name}() {{")
        self.unit.lines += self.body.lines
        self.unit.add("}")
