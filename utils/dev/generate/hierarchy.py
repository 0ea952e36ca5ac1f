"""Random class hierarchies, and what the language says about them."""

from dataclasses import dataclass, field
from random import Random
from typing import Literal

from source import Unit

MAX_SUBOBJECTS = 8  # With members that hold no members, this keeps a class within a pool's slot.

Destructor = Literal["implicit", "written", "virtual"]


@dataclass(eq=False)
class Class:
    number: int
    bases: dict["Class", bool]  # Whether each is virtual.
    members: list["Class"] = field(default_factory=list)
    data: list[str] = field(default_factory=list)  # Declarations; the first may be of `value`.
    has_function: bool = True  # It introduces the virtual function fNUMBER.
    overrides: list[int] = field(default_factory=list)
    has_constructor: bool = False
    destructor: Destructor = "implicit"
    is_final: bool = False
    is_packed: bool = False
    declares_pool: bool = False
    home: Unit | None = None  # Where its functions are defined, unless they are inline.

    def __str__(self) -> str:
        return f"C{self.number}"

    def subobjects(self) -> list[tuple["Class", ...]]:
        """A path from this class to each of its subobjects, itself included."""
        paths: dict[tuple[Class, ...], tuple[Class, ...]] = {}

        def visit(path: tuple[Class, ...], identity: tuple[Class, ...]) -> None:
            paths.setdefault(identity, path)
            for base, is_virtual in path[-1].bases.items():
                visit((*path, base), (base,) if is_virtual else (*identity, base))

        visit((self,), (self,))
        return list(paths.values())

    def lineage(self) -> list["Class"]:
        """The class of each subobject. A repeated base is listed more than once."""
        return [path[-1] for path in self.subobjects()]

    def parts(self) -> list["Class"]:
        """Every class whose constructor runs when this one's does."""
        members = [member for cls in self.lineage() for member in cls.members]
        return self.lineage() + [part for member in members for part in member.parts()]

    def functions(self) -> list[int]:
        return sorted({cls.number for cls in self.lineage() if cls.has_function})

    def declared_functions(self) -> list[int]:
        return self.overrides + [self.number] * self.has_function

    def virtual_bases(self) -> list["Class"]:
        """Those that this class names itself, and that hold a `value`."""
        return [base for base, is_virtual in self.bases.items() if is_virtual and base.data]

    @property
    def has_virtual_destructor(self) -> bool:
        return any(cls.destructor == "virtual" for cls in self.lineage())

    @property
    def has_trivial_destructor(self) -> bool:
        return all(cls.destructor == "implicit" for cls in self.parts())

    @property
    def is_pooled(self) -> bool:
        return any(cls.declares_pool for cls in self.lineage())


def _with_random_bases(rng: Random, number: int, earlier: list[Class]) -> Class:
    candidates = [cls for cls in earlier if not cls.is_final]
    while True:
        chosen = rng.sample(candidates, min(len(candidates), rng.choice([0, 1, 1, 1, 2, 2, 3])))
        cls = Class(number, {base: rng.random() < 0.35 for base in chosen})
        lineage = cls.lineage()
        # No cast can reach a direct base that is ambiguous.
        if len(lineage) <= MAX_SUBOBJECTS and all(lineage.count(base) == 1 for base in chosen):
            return cls


def _random_class(rng: Random, number: int, earlier: list[Class], units: list[Unit]) -> Class:
    cls = _with_random_bases(rng, number, earlier)
    cls.has_function = number == 0 or rng.random() < 0.85
    for function in cls.functions():
        ways = sum(function in base.functions() for base in cls.bases)
        if ways > 1 or (ways == 1 and rng.random() < 0.4):  # Two ways need a final overrider.
            cls.overrides.append(function)
    if rng.random() < 0.75:
        cls.data.append(f"{rng.choice(['long', 'int', 'char'])} value = {number + 1}")
        if rng.random() < 0.4:
            cls.data.append(f"char text[{rng.randint(1, 21)}] = {{}}")
    simple = [c for c in earlier if len(c.parts()) <= 3 and not any(p.members for p in c.parts())]
    if simple and rng.random() < 0.25:
        cls.members.append(rng.choice(simple))
    cls.has_constructor = rng.random() < 0.6
    destructors: list[Destructor] = ["implicit", "written", "virtual"]
    cls.destructor = rng.choices(destructors, [4, 2, 4])[0]
    cls.is_final = number > 0 and rng.random() < 0.15
    cls.is_packed = rng.random() < 0.06
    cls.declares_pool = sum(base.is_pooled for base in cls.bases) > 1 or rng.random() < 0.1
    cls.home = rng.choice(units) if rng.random() < 0.5 else None
    return cls


def random_hierarchy(rng: Random, units: list[Unit]) -> list[Class]:
    classes: list[Class] = []
    for number in range(rng.choice([3, 3, 4, 4, 5, 7])):
        classes.append(_random_class(rng, number, classes, units))
    return classes
