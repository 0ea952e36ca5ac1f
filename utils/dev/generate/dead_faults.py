"""Injects the uses of a destroyed object that must be caught."""

from dataclasses import dataclass

from records import Record, read, write
from source import Line
from stage import Stage

DESTROYED = "use-after-destroy"


@dataclass
class End:
    """How an object was ended."""

    storage: str
    construction: Line | None  # It is None if no new-expression names the object alone.
    destruction: Line
    is_released: bool = False  # A link was stored in it, or a function named deallocate got it.
    is_deleted: bool = False  # Its class's operator delete ran.
    is_linked_by_member: bool = False


def is_strict(record: Record, end: End) -> bool:
    """Only a constructor may revive a strict object. A store to a member revives any other."""
    return record.has_vptr or (record.shape != "aggregate" and (end.is_released or end.is_deleted))


def _is_checked(stage: Stage, record: Record) -> bool:
    return record.has_vptr or stage.is_checked_without_vptr


def inject_after_end(stage: Stage, record: Record, end: End) -> None:
    if not _is_checked(stage, record) or (record.is_trivial and not end.is_deleted):
        return
    again = "delete @;" if end.is_deleted else f"@->~{record}();"
    faults = {"read": read(stage, record), "call that reads": "note(@->get());",
              "second destruction": again}
    if is_strict(record, end):
        faults |= {"write": write(stage, record), "call that writes": "@->set(1);"}
        if not end.is_linked_by_member:
            faults |= {"call that uses no member": "@->idle();",
                       "call into another file": "note(@->elsewhere());"}
    causes = [line for line in (end.construction, end.destruction) if line]
    for name in stage.rng.sample(list(faults), 2):
        kind = "double-delete" if faults[name] == again else DESTROYED
        stage.inject(f"{name} ({end.storage}, {record.shape})", kind, faults[name],
                     causes, record.inside)


def inject_read_by_destroyer(stage: Stage, record: Record) -> None:
    """The function that destroys the object hands it on to no one, so it may not touch it."""
    if _is_checked(stage, record) and not record.is_trivial and stage.chance(0.15):
        statement = f"@->~{record}(); note(@->{stage.rng.choice(record.fields)});"
        stage.inject(f"read by the destroyer ({record.shape})", DESTROYED, statement, [],
                     alone=True)
