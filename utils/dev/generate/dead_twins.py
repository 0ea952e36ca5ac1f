"""What a valid program may do with the storage of a destroyed object."""

from dead_faults import End, is_strict
from records import Record, use_live_record
from stage import Stage


def destroy(stage: Stage, record: Record) -> str:
    """The caller cannot tell that this destroys the argument, so it gains no right to touch it."""
    return stage.rng.choice([f"hide(@)->~{record}();", "destroy_at(hide(@));"])


def rebuild(stage: Stage, record: Record) -> None:
    """Builds an equal object in place, and uses it."""
    unit = stage.any_unit()
    if unit.mode != "full":
        stage.program.rebuilt_unseen.add(record.name)
    stage.step(unit, f"::new ((void *)@) {record.fresh};")
    use_live_record(stage, record)


def reuse_storage(stage: Stage, record: Record, end: End) -> None:
    """Leaves no live object in the storage."""
    rng = stage.rng
    byte = f"((unsigned char *)@)[{rng.randrange(64)} % sizeof *@]"
    twins = [f"__builtin_memset((void *)@, 3, sizeof *@); note(hide(&{byte})[0]);",
             f"{byte} = 5; note(hide(&{byte})[0]);",
             "{ char copy[sizeof *@]; __builtin_memcpy(copy, (void *)@, sizeof *@); hide(copy); }",
             "note(hide(@) == @);"]
    if not record.is_narrow:
        twins += ["note(hide(::new ((void *)@) Stranger{4})->word);",
                  "((Stranger *)@)->word = 6; note(hide((Stranger *)@)->word);"]
    if "inherited" in record.fields:
        twins.append(f"{{ struct Cousin : {record}Base {{}}; auto *cousin = ::new ((void *)@) "
                     "Cousin; hide(cousin)->inherited = 8; note(hide(cousin)->inherited); }")
    if record.is_trivial and stage.program.standard == 17 and not end.is_released:
        stage.step(stage.checked_unit(), "note(@->get());")
    if not is_strict(record, end) and stage.chance(0.4):
        stage.step(stage.checked_unit(), " ".join(f"@->{name} = 1;" for name in record.fields))
        use_live_record(stage, record)
        stage.call(stage.home, destroy(stage, record))
    for twin in rng.sample(twins, rng.randint(0, 2)):
        stage.step(stage.any_unit(), twin)
    if stage.chance(0.6):
        rebuild(stage, record)
        stage.call(stage.home, destroy(stage, record))


def churn_in_threads(stage: Stage, record: Record) -> None:
    """Two threads build and destroy neighbours, which may share a word of memory."""
    row = f"row{stage.number}"
    stage.home.add(f"alignas(16) static char {row}[2][sizeof({record})];")
    stage.add("run_in_two_threads([](int side) { for (int i = 0; i < 300; i++) { "
              f"{record} *own = hide(::new ({row}[side]) {record.fresh}); own->set(1); "
              f"note(own->get()); own->~{record}(); }} }});")
