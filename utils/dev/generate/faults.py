"""Injects faults into a scene. Each runs only if the program's argument is its number."""

from collections.abc import Callable
from dataclasses import dataclass

from hierarchy import Class
from scene import Scene, View
from source import USE_AFTER_RETURN, Line, Unit
from uses import checked_uses

# The fault's name, the report's kind, the faulting line and the causes.
Answer = tuple[str, str, Line, list[Line]]


@dataclass
class Injector:
    scene: Scene
    classes: list[Class]
    is_tracked: bool  # Only instrumented code constructs and destroys the scene's class.

    def _unit(self, *modes: str) -> Unit:
        """The main file is always in full mode."""
        units = [self.scene.unit, *self.scene.program.units]
        return self.scene.rng.choice([unit for unit in units if unit.mode in modes])

    def _commit(self, view: View, statement: str) -> Line:
        return self.scene.step(self._unit("full", "objects"), view, statement)

    def _use(self, view: View) -> Line:
        return self._commit(view, self.scene.rng.choice(checked_uses(self.scene, view)))

    def _view(self) -> View:
        return self.scene.rng.choice(self.scene.views)

    def _inject(self, chance: float, write: Callable[[], Answer]) -> None:
        program = self.scene.program
        if self.is_tracked and self.scene.rng.random() < chance:
            self.scene.add(f"if (fault == {len(program.faults) + 1}) {{")
            program.add_fault(*write())
            self.scene.add("}")

    def while_alive(self, construction: Line | None) -> None:
        """`construction` is None if no constructor is sure to have run."""
        strangers = [c for c in self.classes if c.has_function and c not in self.scene.cls.parts()]

        def stomp() -> Answer:
            view = self._view()
            # Only a write to the first granule of a misaligned vptr is traced.
            byte = 0 if any(cls.is_packed for cls in self.classes) else 5
            write = self.scene.rng.choice([
                "__builtin_memset((void *)hide(@), 0, 8);",
                '__builtin_memcpy((void *)hide(@), "overflow", 8);',
                f"((char *)hide(@))[{byte}] ^= 0x83;",
            ])
            cause = self.scene.step(self._unit("full"), view, write)
            return "stomp", "vptr-corrupted", self._use(view), [cause]

        def confuse() -> Answer:
            other = self.scene.rng.choice(strangers)
            call = f"note((({other} *)hide((void *)@))->f{other.number}());"
            causes = [construction] if construction else []
            return "wrong class", "type-confusion", self._commit(self._view(), call), causes

        def skip_constructor() -> Answer:
            view = self._view()
            self.scene.add("alignas(16) static char raw[SlotSize];")
            self.scene.add(f"{view.name} = ({view.cls} *)hide(raw);")
            return "no constructor", "not-an-object", self._use(view), []

        self._inject(0.12, stomp)
        self._inject(0.08 * bool(strangers), confuse)
        self._inject(0.03, skip_constructor)

    def before_delete(self, construction: Line) -> None:
        bases = [view for view in self.scene.views[1:]
                 if not view.cls.has_virtual_destructor and not view.cls.has_trivial_destructor]

        def delete_as_base() -> Answer:
            at = self._commit(self.scene.rng.choice(bases), "delete @;")
            return "delete as base", "type-confusion", at, [construction]

        self._inject(0.5 * bool(bases), delete_as_base)

    def after_end(self, storage: str, kind: str, cause: Line | None) -> None:
        causes = [cause] if cause else []
        # An object without a destructor is ended by poison alone, which objects mode ignores.
        modes = ["full"] if kind == "stack-use-after-scope" else ["full", "objects"]

        def use() -> Answer:
            view = self._view()
            statement = self.scene.rng.choice(checked_uses(self.scene, view))
            at = self.scene.step(self._unit(*modes), view, statement)
            return f"use after {storage}", kind, at, causes

        self._inject(0.5, use)

    def after_return(self) -> None:
        cls = self.scene.cls
        # The vptr of an object that has a destructor may still hold the tombstone.
        kind = "stack-use-after-return" + "|use-after-destroy" * (not cls.has_trivial_destructor)
        uses = [f"note(hide(@)->f{cls.number}());", "note(*(char *)hide(@));"]
        if cls.data:
            uses += ["note(hide(@)->value);", "hide(@)->value = 1;"]

        def use() -> Answer:
            statement = self.scene.rng.choice(uses)
            at = self.scene.step(self._unit("full"), self.scene.views[0], statement)
            return USE_AFTER_RETURN, kind, at, []

        self._inject(1, use)

    def after_destructor(self, storage: str, cause: Line, again: str | None = None) -> None:
        """`again` is a statement that would destroy the object once more."""
        if self.scene.cls.has_trivial_destructor:  # The call does nothing.
            return
        self.after_end(storage, "use-after-destroy", cause)
        if again:
            self.end_twice(storage, self.scene.views[0], again, cause)

    def end_twice(self, storage: str, view: View, statement: str, cause: Line) -> None:
        self._inject(0.3, lambda: (f"{storage} twice", "double-delete",
                                   self._commit(view, statement), [cause]))

    def after_replacement(self, other: Class, end: Line, construction: Line) -> None:
        """An object of class `other` now starts where the scene's did."""
        cls = self.scene.cls

        def use() -> Answer:
            at = self._commit(self.scene.views[0], f"note(hide(@)->f{cls.number}());")
            causes = [construction] if cls.has_trivial_destructor else [construction, end]
            return "slot reused", "type-confusion", at, causes

        self._inject(0.4 * (cls not in other.parts()), use)
