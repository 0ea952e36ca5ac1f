"""Writes a stage in which one part of an object uses another while their owner is destroyed."""

from dead_faults import DESTROYED
from stage import Stage


def member_order(stage: Stage) -> None:
    """The watcher outlives the member `late`, and dies before `early`."""
    rng = stage.rng
    part, watcher, owner = (f"{name}{stage.number}" for name in ("Part", "Watcher", "Owner"))
    has_vptr, is_array = stage.chance(0.3), stage.chance(0.1)
    stage.begin_classes()
    stage.declare(f"struct {part} {{")
    stage.declare(f"  {rng.choice(['int', 'long'])} first = 1, second = 2;")
    getter = stage.declare("  long get() { return second; }")
    stage.declare(f"  {'virtual ' * has_vptr}~{part}() {{ note(first); }}")
    stage.declare("};")
    stage.declare(f"struct {watcher} {{")
    stage.declare(f"  {part} *early = nullptr, *late = nullptr; int *plain = nullptr;")
    stage.declare(f"  ~{watcher}() {{")
    stage.declare("    note(*plain + (early ? early->get() : 0));")
    if has_vptr or stage.is_checked_without_vptr:
        uses = ["note(late->first);", "note(late->get());"] + ["late->second = 3;"] * has_vptr
        at = stage.declare(f"    if (fault == {len(stage.program.faults) + 1}) {rng.choice(uses)}")
        name = "use of a destroyed member" + " in an array" * is_array
        stage.program.add_fault(name, DESTROYED, at, [], [getter])
    stage.declare("  }")
    stage.declare("};")
    base = rng.choice(["", "", watcher, f"virtual {watcher}"])
    members = f"int plain = 4; {part} late{'[2]' * is_array};"
    if base:
        stage.declare(f"struct {owner} : {base} {{ {members}")
        aim = f"{watcher} &watcher = *this;"
    else:
        stage.declare(f"struct {owner} {{ {part} early; {watcher} watcher; {members}")
        aim = "watcher.early = &early;"
    stage.declare(f"  {owner}() {{ {aim} watcher.late = &late{'[1]' * is_array}; "
                  "watcher.plain = &plain; }")
    stage.declare(rng.choice(["", f"  ~{owner}() {{ note(plain); }}",
                              f"  virtual ~{owner}() = default;"]) + " };")
    stage.end_classes(owner)
    stage.add(f"alignas(16) char bytes[sizeof({owner})];")
    begin, end = rng.choice([(f"{owner} local; @ = &local;", ""),
                             (f"@ = new {owner};", "delete @;"),
                             (f"@ = ::new (bytes) {owner};", f"@->~{owner}();")])
    stage.add(f"for (int i = 0; i < 2; i++) {{ {begin}")
    stage.add(f"note(hide(@)->late{'[0]' * is_array}.get());")
    stage.suspend()
    stage.add(f"{end} }}")
