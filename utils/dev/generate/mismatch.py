"""Adds a class on whose definition two files disagree. Only the faulty run uses it across them."""

from random import Random

from hierarchy import Class
from source import Program

_USUAL = ("virtual long first() { return a; } virtual long second() { return b; }",
          "char a = 1; long b = 2, c = 3;")
_VARIANTS = {
    "extra function": (f"virtual long extra() {{ return 0; }} {_USUAL[0]}", _USUAL[1]),
    "functions swapped": ("virtual long second() { return b; } virtual long first() { return a; }",
                          _USUAL[1]),
    "extra member": (_USUAL[0], f"{_USUAL[1]} long extra = 3;"),
    "members swapped": (_USUAL[0], "long b = 2, c = 3; char a = 1;"),
    "wider member": (_USUAL[0], "short a = 1; long b = 2, c = 3;"),
}
# In these, the member `b` is elsewhere, though still inside the object.
_MOVES = {
    "member moved by a swap": (_USUAL[0], "char a = 1; long c = 3, b = 2;"),
    "member moved by an insertion": (_USUAL[0], "char a = 1; long extra = 0, b = 2, c = 3;"),
}


def add_mismatch(rng: Random, program: Program, bases: list[Class]) -> str | None:
    """Returns the statement that commits the fault, unless the program has too few files."""
    units = [unit for unit in program.units if unit.is_instrumented]
    if len(units) < 2:
        return None
    maker, caller = rng.sample(units, 2)
    base = f" : {rng.choice(bases)}" if bases and rng.random() < 0.5 else ""
    variants, use = _VARIANTS, "note(it->second());"
    if caller.mode == "full" and rng.random() < 0.6:
        variants, use = _MOVES, rng.choice(["note(it->b);", "it->b = 4;"])
    variant = rng.choice(list(variants))
    # The plain build joins all files into one, which can hold only one definition.
    for unit, (functions, members) in (maker, _USUAL), (caller, variants[variant]):
        unit.add("#ifndef DRIFTED")
        unit.add("#define DRIFTED")
        unit.add(f"struct Drifted{base} {{ {functions} {members} }};")
        unit.add("#endif")
    program.header.add("struct Drifted;")
    program.header.add("Drifted *make_drifted();")
    program.header.add("void call_drifted(Drifted *);")
    construction = maker.add("Drifted *make_drifted() { return new Drifted; }")
    call = caller.add(f"void call_drifted(Drifted *it) {{ {use} }}")
    program.add_fault(variant, "layout-mismatch", call, [construction])
    return f"if (fault == {len(program.faults)}) call_drifted(make_drifted());"
