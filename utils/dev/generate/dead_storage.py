"""The kinds of storage that outlive their objects. Each writes a whole stage."""

from collections.abc import Callable

from dead_faults import End, inject_after_end, inject_read_by_destroyer
from dead_twins import churn_in_threads, destroy, rebuild, reuse_storage
from records import Needs, Record, define_record, use_live_record
from source import Line
from stage import Stage


def _live(stage: Stage, record: Record, statement: str) -> Line:
    construction = stage.add(statement)
    use_live_record(stage, record)
    inject_read_by_destroyer(stage, record)
    return construction


def _dead(stage: Stage, record: Record, end: End) -> None:
    stage.suspend()
    inject_after_end(stage, record, end)


def _holder(stage: Stage, declaration: str) -> None:
    """Declares a variable that is static, or on the stack, or in the coroutine's frame."""
    stage.add(stage.rng.choice(["", "", "static "]) + declaration)


def arena(stage: Stage) -> None:
    record = define_record(stage, Needs())
    size, is_on_heap = f"4 * sizeof({record})", stage.chance(0.3)
    if is_on_heap:
        stage.add(f"char *bytes = (char *)::operator new({size});")
    else:
        stage.add(f"alignas(16) {stage.rng.choice(['', 'static '])}char bytes[{size}];")
    place = f"bytes + {stage.rng.randrange(2)} * alignof({record})"
    construction = _live(stage, record, f"@ = ::new ({place}) {record.fresh};")
    end = End("arena", construction, stage.call(stage.checked_unit(), destroy(stage, record)))
    _dead(stage, record, end)
    reuse_storage(stage, record, end)
    if is_on_heap:
        stage.add("::operator delete(bytes);")
    if stage.chance(0.25):
        churn_in_threads(stage, record)


def array(stage: Stage) -> None:
    """The middle element is destroyed, and its neighbours stay in use."""
    record = define_record(stage, Needs())
    is_on_heap = stage.chance(0.5)
    _live(stage, record, f"@ = new {record}[3]() + 1;" if is_on_heap
          else f"{record} row[3] = {{}}; @ = row + 1;")
    end = End("array", None, stage.call(stage.checked_unit(), destroy(stage, record)))
    first, last = stage.rng.choice(record.fields), stage.rng.choice(record.fields)
    stage.step(stage.any_unit(), f"@[-1].{first} = 3; @[1].{last} = 4; note(@[1].get());")
    _dead(stage, record, end)
    reuse_storage(stage, record, end)
    rebuild(stage, record)
    if is_on_heap:
        stage.add("delete[] (@ - 1);")


def pool(stage: Stage) -> None:
    slots = stage.rng.choice(["LinkedSlots", "ListedSlots", "FlaggedSlots", "MemberSlots"])
    by_member = slots == "MemberSlots"
    record = define_record(stage, Needs(spare_head=slots == "LinkedSlots", link=by_member))
    _holder(stage, f"{'MemberPool<' if by_member else f'Pool<{slots}, '}{record}> pool;")
    stage.add(f"{record} *other = pool.create();")
    for _ in range(stage.rng.randint(1, 2)):
        construction = _live(stage, record, "@ = pool.create();")
        end = End(slots, construction, stage.add("pool.destroy(@);"),
                  is_released=slots != "FlaggedSlots", is_linked_by_member=by_member)
        stage.add("other->set(1);")
        _dead(stage, record, end)
    stage.add("pool.destroy(other); other = pool.create(); note(other->get());")
    stage.add("pool.destroy(other); other = pool.create(); note(pool.create()->get());")


def class_operators(stage: Stage) -> None:
    slots = stage.rng.choice(["LinkedSlots", "ListedSlots"])
    record = define_record(stage, Needs(spare_head=slots == "LinkedSlots", operators=slots))
    construction = _live(stage, record, f"@ = new {record.fresh};")
    destruction = stage.step(stage.checked_unit(), "delete @;")
    _dead(stage, record, End(f"delete to {slots}", construction, destruction, is_deleted=True))
    unit = stage.any_unit()
    if unit.mode != "full":
        stage.program.rebuilt_unseen.add(record.name)
    stage.step(unit, f"note(new {record.fresh} == @);")
    use_live_record(stage, record)
    stage.add("delete @;")


def _container(name: str, arguments: str, prepare: str, fill: str,
               empty: str) -> Callable[[Stage], None]:
    def write(stage: Stage) -> None:
        record = define_record(stage, Needs(spare_head=name == "Variant"))
        _holder(stage, f"{name}<{arguments}{record}> box; {prepare}")
        construction = _live(stage, record, f"@ = &box.{fill};")
        _dead(stage, record, End(name, construction, stage.add(f"box.{empty};")))
        stage.add(f"@ = &box.{fill};")
        use_live_record(stage, record)

    return write


def deleted(stage: Stage) -> None:
    """The method that is called on the freed object is uninstrumented, if any file is."""
    record = define_record(stage, Needs())
    _live(stage, record, f"@ = new {record.fresh};")
    destruction = stage.step(stage.checked_unit(), "delete @;")
    stage.suspend()
    stage.inject("call into another file (delete)", "heap-use-after-free",
                 "note(hide(@)->elsewhere());", [destruction], record.inside)


DEAD_STORAGES: list[Callable[[Stage], None]] = [
    arena, arena, array, pool, pool, pool, class_operators, class_operators, deleted,
    _container("Optional", "", "", "emplace()", "reset()"),
    _container("Variant", "int, ", "", "emplace<1>()", "emplace<0>()"),
    _container("Vector", "", "box.reserve(2); box.emplace_back();", "emplace_back()", "pop_back()"),
]
