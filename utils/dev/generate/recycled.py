"""A stage in which a pool gives a slot to a new object while an old pointer to it is kept."""

from dataclasses import dataclass

from records import Needs, Record, define_record, read, use_live_record, write
from source import Line, Unit
from stage import Stage


@dataclass
class Keeper:
    """A way to keep a pointer. In `keep`, @ stands for the pointer, and # for its class."""

    name: str
    keep: str
    fetch: str


_KEEPERS = [
    Keeper("a local", "# *kept = @;", "kept"),
    Keeper("a static", "static # *kept; kept = @;", "kept"),
    Keeper("a field", "struct { long pad; # *target; } kept = {1, @}; hide(&kept);", "kept.target"),
    Keeper("a capture", "auto kept = [held = @] { return held; }; hide(&kept);", "kept()"),
    Keeper("a copied array", "# *row[12] = {}, *kept[12]; row[5] = @; "
           "__builtin_memcpy(hide(kept), hide(row), sizeof row);", "kept[5]"),
    Keeper("a copied struct", "struct Pair { # *one, *other; } pair = {@, @}, kept; "
           "*hide(&kept) = *hide(&pair);", "kept.other"),
    Keeper("a vector", "Vector<# *> kept; kept.reserve(2); # *&first = kept.emplace_back(); "
           "first = @;", "first"),
]


def _carrying_unit(stage: Stage) -> Unit:
    unit = stage.any_unit()
    return unit if unit.carries_generations else stage.home


def _inject(stage: Stage, record: Record, keeper: Keeper, causes: list[Line], again: str) -> None:
    faults = {"read": read(stage, record), "write": write(stage, record),
              "call that reads": "note(@->get());", "second destruction": again}
    for name in stage.rng.sample(list(faults), 2):
        kind = "double-delete" if faults[name] == again else "use-after-destroy"
        stage.add(f"if (fault == {len(stage.program.faults) + 1}) {{ @ = {keeper.fetch};")
        at = stage.step(_carrying_unit(stage), f'{faults[name]} asm("");')
        stage.add("}")
        stage.program.add_fault(f"{name} through {keeper.name} (recycled, {record.shape})", kind,
                                at, causes, record.inside)


def _renew(stage: Stage, record: Record) -> None:
    """The stale pointer is replaced with the equal one to the new object, by some other means."""
    name, unit = f"renew{stage.number}", stage.any_unit()
    if unit.mode != "full":
        stage.program.rebuilt_unseen.add(record.name)
    body = stage.rng.choice([
        "*to = fresh;",
        "if (*to != fresh) *to = fresh;",
        "*(volatile unsigned long *)to = (unsigned long)fresh;",
        "__builtin_memcpy(to, &fresh, sizeof fresh);",
        "__atomic_store_n(to, fresh, __ATOMIC_SEQ_CST);",
        "for (int i = 0; i < 8; i++) ((char *)to)[i] = ((char *)&fresh)[i];",
    ])
    if unit is not stage.home:
        stage.declare(f"void {name}({record} **to, {record} *fresh);")
    unit.add(f"void {name}({record} **to, {record} *fresh) {{ {body} }}")
    stage.add(f"{name}(&@, fresh);")
    use_live_record(stage, record)


def recycled(stage: Stage) -> None:
    slots = stage.rng.choice(["LinkedSlots", "ListedSlots", "FlaggedSlots", "MemberSlots"])
    has_operators = slots in ("LinkedSlots", "ListedSlots") and stage.chance(0.5)
    record = define_record(stage, Needs(spare_head=slots == "LinkedSlots",
                                        link=slots == "MemberSlots",
                                        operators=slots if has_operators else ""))
    create, destroy, again = f"new {record.fresh}", "delete @;", "delete @;"
    if not has_operators:
        pool = "MemberPool<" if slots == "MemberSlots" else f"Pool<{slots}, "
        stage.add(f"{pool}{record}> pool;")
        create, destroy, again = "pool.create()", "pool.destroy(@);", f"@->~{record}();"
    keeper = stage.rng.choice(_KEEPERS)
    causes = [stage.add(f"@ = {create};")]
    stage.add(keeper.keep.replace("#", record.name))
    use_live_record(stage, record)
    causes.append(stage.add(destroy))
    stage.suspend()
    for _ in range(stage.rng.choice([0, 0, 1, 3])):
        stage.add(f"@ = {create}; {destroy}")
    causes.append(stage.add(f"{record} *fresh = {create};"))
    # The linker may take an inline function from any file that uses the class.
    units = stage.program.units if stage.is_shared else [stage.home]
    if all(unit.carries_generations for unit in units):
        _inject(stage, record, keeper, causes, again)
    _renew(stage, record)
    stage.add(destroy)
