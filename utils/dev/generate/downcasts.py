"""Writes a stage that casts an object down to its own class and to a sibling."""

from stage import Stage


def downcast(stage: Stage) -> None:
    rng = stage.rng
    base, mixin, real, wrong = (f"{name}{stage.number}"
                                for name in ("Base", "Mixin", "Real", "Wrong"))
    stage.begin_classes()
    stage.declare(f"struct {base} {{ virtual ~{base}() {{}} "
                  f"{rng.choice(['int', 'long'])} tag = 1; }};")
    stage.declare(f"struct {mixin} {{ virtual ~{mixin}() {{}} }};")
    orders = [base, base, f"{mixin}, {base}", f"{base}, {mixin}", f"{base}, virtual {mixin}"]
    # The real object is the larger, so that no wrong access leaves it.
    stage.declare(f"struct {real} : {rng.choice(orders)} {{ int own[12] = {{2}}; }};")
    stage.declare(f"struct {wrong} : {rng.choice(orders)} {{")
    stage.declare(f"  {rng.choice(['char', 'int', 'long'])} first = 3, second = 4;")
    getter = stage.declare("  long get() { return second; }")
    stage.declare("};")
    stage.end_classes(base)
    is_on_heap = stage.chance(0.5)
    construction = stage.add(f"@ = new {real};" if is_on_heap else f"{real} local; @ = &local;")
    cast = rng.choice([f"static_cast<{wrong} *>(hide(@))", f"(({wrong} *)hide(@))",
                       f"(&static_cast<{wrong} &>(*hide(@)))"])
    if "-fvptrsan-check=casts" not in stage.program.flags:
        stage.step(stage.any_unit(), f"note(hide({cast}) != nullptr);")
    stage.step(stage.any_unit(), f"note(++static_cast<{real} *>(@)->own[{rng.randrange(4)}]);")
    stage.suspend()
    uses = {"read": f"note({cast}->first);", "write": f"{cast}->second = 5;",
            "call": f"note({cast}->get());"}
    name = rng.choice(list(uses))
    stage.inject(f"{name} through a wrong downcast", "type-confusion", uses[name], [construction],
                 [getter])
    if is_on_heap:
        stage.add("delete @;")
