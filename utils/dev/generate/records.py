"""Random classes whose members are used after their end, and the statements that use them."""

from dataclasses import dataclass, field
from typing import Literal

from source import Line
from stage import Stage

Shape = Literal["aggregate", "constructed", "polymorphic", "virtual base"]


@dataclass
class Needs:
    """What a kind of storage asks of the class that it holds."""

    spare_head: bool = False  # The storage overwrites the first 8 bytes of a dead object.
    link: bool = False  # The storage uses the member `next`.
    operators: str = ""  # The pool template behind the class's own operators new and delete.


@dataclass
class Record:
    name: str
    shape: Shape
    is_trivial: bool  # Its destructor is.
    is_narrow: bool  # It holds only small members, and so may have any address.
    fields: list[str] = field(default_factory=list)  # Each is an expression that can follow `->`.
    inside: list[Line] = field(default_factory=list)  # The bodies of its functions.

    def __str__(self) -> str:
        return self.name

    @property
    def has_vptr(self) -> bool:
        return self.shape in ("polymorphic", "virtual base")

    @property
    def fresh(self) -> str:
        """This follows `new`, and gives every member a value."""
        return f"{self.name}()"


def _define_function(stage: Stage, record: Record, signature: str, body: str,
                     definitions: list[str]) -> None:
    """The linker must find no uninstrumented copy, so a shared function is not inline."""
    specifier, _, declarator = signature.rpartition(" ")
    if stage.is_shared:
        stage.declare(f"  {signature};")
        definitions.append(f"{specifier.replace('virtual', '')} {record}::{declarator} {body}")
    else:
        record.inside.append(stage.declare(f"  {signature} {body}"))


def _define_bases(stage: Stage, record: Record, needs: Needs) -> list[str]:
    bases = []
    if needs.spare_head and not record.has_vptr:
        stage.declare(f"struct {record}Head {{ int head[2]; }};")
        bases.append(f"{record}Head")
    if record.shape == "virtual base" or (not record.is_narrow and stage.chance(0.35)):
        stage.declare(f"struct {record}Base {{ int inherited; }};")
        bases.append("virtual " * (record.shape == "virtual base") + f"{record}Base")
        record.fields.append("inherited")
    return bases


def _random_members(stage: Stage, record: Record, needs: Needs) -> list[str]:
    types = ["char", "short"] + ["int", "int", "long", "double"] * (not record.is_narrow)
    members = []
    for number in range(stage.rng.randint(1, 3)):
        members.append(f"{stage.rng.choice(types if number or record.is_narrow else types[2:])} "
                       f"m{number}")
        record.fields.append(f"m{number}")
    if record.is_narrow:
        return members
    extras = {"int cells[3]": f"cells[{stage.rng.randrange(3)}]", "unsigned bits : 5": "bits",
              f"{record}Part part": "part.count"}
    for declaration, expression in extras.items():
        if stage.chance(0.3):
            members.append(declaration)
            record.fields.append(expression)
    members += [f"{record} *next"] * needs.link
    stage.rng.shuffle(members)
    return members


def define_record(stage: Stage, needs: Needs) -> Record:
    rng = stage.rng
    shapes: list[Shape] = ["aggregate", "constructed", "polymorphic", "virtual base"]
    shape = rng.choices(shapes, [2, 5, 3, 1])[0]
    is_plain = shape in ("aggregate", "constructed")
    record = Record(f"R{stage.number}", shape, is_trivial=is_plain and stage.chance(0.1),
                    is_narrow=is_plain and needs == Needs() and stage.chance(0.06))
    definitions: list[str] = []
    stage.begin_classes()
    bases = _define_bases(stage, record, needs)
    members = _random_members(stage, record, needs)
    if "part.count" in record.fields:
        stage.declare(f"struct {record}Part {{ int count; }};")
    stage.declare(f"struct {record}{' : ' * bool(bases)}{', '.join(bases)} {{")
    stage.declare("  " + " ".join(f"{member};" for member in members))
    if shape != "aggregate":
        # Each file builds the object by its own code, which is instrumented only if the file is.
        stores = " ".join(f"{name} = {number + 1};" for number, name in enumerate(record.fields))
        stage.declare(f"  [[gnu::always_inline]] {record}() {{ {stores} }}")
    functions = {"long get()": f"{{ return {rng.choice(record.fields)}; }}",
                 "void set(int)": f"{{ {rng.choice(record.fields)} = 9; }}",
                 "void idle()": "{ note(1); }"}
    if not record.is_trivial:
        body = rng.choice(["{}", "{ note(2); }", "{ note(m0); }", "{ m0 = 0; }"])
        functions["virtual " * (shape == "polymorphic") + f"~{record}()"] = body
    for signature, body in functions.items():
        _define_function(stage, record, signature, body, definitions)
    if needs.operators:
        stage.declare("  static void *operator new(size_t);")
        stage.declare("  static void operator delete(void *);")
    stage.declare("  long elsewhere();")
    stage.declare("};")
    stage.end_classes(record.name)
    record.inside += [stage.home.add(text.strip()) for text in definitions]
    unit = stage.unchecked_unit() or stage.any_unit()
    record.inside.append(unit.add(f"long {record}::elsewhere() {{ return m0; }}"))
    if needs.operators:
        slots = f"slots{stage.number}"
        stage.home.add(f"static {needs.operators}<{record}> {slots};")
        stage.home.add(f"void *{record}::operator new(size_t) {{ return {slots}.allocate(); }}")
        stage.home.add(f"void {record}::operator delete(void *it) {{ {slots}.deallocate(it); }}")
    return record


def read(stage: Stage, record: Record) -> str:
    name = stage.rng.choice(record.fields)
    return stage.rng.choice([f"note(@->{name});", f"note(hide(@)->{name});",
                             f"{{ {record} &same = *@; note(same.{name} + 1); }}"])


def write(stage: Stage, record: Record) -> str:
    name = stage.rng.choice(record.fields)
    return stage.rng.choice([f"@->{name} = 7;", f"hide(@)->{name} = 7;", f"@->{name} += 2;"])


def use_live_record(stage: Stage, record: Record) -> None:
    uses = [write(stage, record), "@->set(1);", "note(@->get());", "note(@->elsewhere());"]
    stage.step(stage.any_unit(), f"{read(stage, record)} {stage.rng.choice(uses)}")
    stage.suspend()
