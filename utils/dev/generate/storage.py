"""The kinds of storage. Each writes the life of a scene's object, with chances for faults."""

from collections.abc import Callable

from faults import Injector
from hierarchy import Class
from scene import Scene, View
from source import Line
from uses import use_validly

# The last argument is a second class, which the scene's owner may construct too.
Storage = Callable[[Scene, Injector, Class], None]


def _live(scene: Scene, faults: Injector, construction: Line | None) -> None:
    use_validly(scene)
    faults.while_alive(construction)


def _owning_view(scene: Scene) -> View:
    """One through which the whole object may be destroyed."""
    bases = [view for view in scene.views[1:] if view.cls.has_virtual_destructor]
    return scene.rng.choice([scene.views[0], *bases])


def _destroy(scene: Scene) -> Line:
    view = _owning_view(scene)
    return scene.step(scene.owner, view, f"@->~{view.cls}();")


def _rebuild_in_place(scene: Scene, faults: Injector) -> None:
    if scene.rng.random() < 0.4:
        faults.after_destructor("destructor", _destroy(scene), f"@->~{scene.cls}();")
        _live(scene, faults, scene.make(f"::new ((void *)@) {scene.cls}"))


def heap(scene: Scene, faults: Injector, _other: Class) -> None:
    """Or the class's pool, if it has one."""
    cls = scene.cls
    scope = scene.rng.choice(["", "", "", "::"])
    is_pooled = cls.is_pooled and not scope
    construction = scene.make(f"{scope}new {cls}")
    _live(scene, faults, construction)
    faults.before_delete(construction)
    view = _owning_view(scene)
    end = scene.step(scene.owner, view, f"{scope}delete @;")
    storage = "pool delete" if is_pooled else "delete"
    faults.after_end(storage, "use-after-destroy" if is_pooled else "heap-use-after-free", end)
    if is_pooled or not cls.has_trivial_destructor:
        faults.end_twice(storage, view, f"{scope}delete @;", end)


def heap_array(scene: Scene, faults: Injector, _other: Class) -> None:
    _live(scene, faults, scene.make(f"new {scene.cls}[3] + 1"))
    _rebuild_in_place(scene, faults)
    end = scene.step(scene.owner, scene.views[0], "delete[] (@ - 1);")
    faults.after_end("delete[]", "heap-use-after-free", end)


def stack(scene: Scene, faults: Injector, _other: Class) -> None:
    scene.add("{")
    construction = scene.add(f"{scene.cls} local;")
    scene.add("p = &local;")
    _live(scene, faults, construction)
    _rebuild_in_place(scene, faults)
    end = scene.add("}")
    if not scene.cls.has_trivial_destructor:
        faults.after_destructor("scope", end)
    elif scene.unit.mode == "full":
        faults.after_end("scope", "stack-use-after-scope", None)


def returned(scene: Scene, faults: Injector, _other: Class) -> None:
    """A local of a function that has returned, up to two calls further down."""
    body = f"{scene.cls} local; note(hide(&local)->f{scene.cls.number}()); return hide(&local);"
    for _ in range(scene.rng.randint(1, 3)):
        call = f"[]() __attribute__((noinline)) {{ {body} }}()"
        body = f"return hide({call});"
    scene.make(call)
    if scene.owner.mode == "full":
        faults.after_return()


def _lasting(specifier: str, is_global: bool) -> Storage:
    def write(scene: Scene, faults: Injector, _other: Class) -> None:
        name = f"{scene.name}_object"
        declaration = f"{specifier} {scene.cls} {name};"
        if is_global and specifier == "thread_local":
            # Otherwise the first use constructs all of a file's, and the plain build has one file.
            declaration, name = f"template <int> {declaration}", f"{name}<0>"
        (scene.unit.add if is_global else scene.add)(declaration)
        scene.add(f"p = &{name};")
        _live(scene, faults, None)
        _rebuild_in_place(scene, faults)

    return write


def arena(scene: Scene, faults: Injector, other: Class) -> None:
    """One slot that all scenes share. Objects may be left in it without their destructors."""
    _live(scene, faults, scene.make(f"::new (arena()) {scene.cls}"))
    if scene.rng.random() < 0.25:
        return
    end = _destroy(scene)
    faults.after_destructor("arena", end, f"@->~{scene.cls}();")
    build = f"note(hide(::new ((void *)@) {other})->f{other.number}());"
    faults.after_replacement(other, end, scene.step(scene.owner, scene.views[0], build))


def failed_construction(scene: Scene, faults: Injector, other: Class) -> None:
    for cls, place in (other, "(arena())"), (scene.cls, "(arena())"):
        attempt = (f"fuse = {scene.rng.randint(1, 4)}; try {{ (::new {place} {cls})->~{cls}(); }} "
                   "catch (int) {} fuse = 0;")
        scene.step(scene.owner, scene.views[0], attempt)
    arena(scene, faults, other)


def moved_bytewise(scene: Scene, faults: Injector, _other: Class) -> None:
    cls = scene.cls
    scene.make(f"::new (arena()) {cls}")
    use_validly(scene)
    scene.make(f"({cls} *)__builtin_memcpy(::operator new(sizeof *@), (void *)@, sizeof *@)")
    use_validly(scene)
    faults.after_destructor("move", _destroy(scene))
    scene.add("::operator delete(p);")


def vector(scene: Scene, faults: Injector, _other: Class) -> None:
    scene.add(f"Vector<{scene.cls}> items;")
    scene.add("items.reserve(2);")
    scene.add("items.emplace_back();")
    _live(scene, faults, scene.add("p = &items.emplace_back();"))
    if scene.rng.random() < 0.5:
        faults.after_destructor("pop_back", scene.add("items.pop_back();"))
    else:
        faults.after_end("growth", "heap-use-after-free", scene.add("items.reserve(5);"))


def optional(scene: Scene, faults: Injector, _other: Class) -> None:
    scene.add(f"Optional<{scene.cls}> maybe;")
    for _ in range(scene.rng.randint(1, 2)):
        _live(scene, faults, scene.add("p = &maybe.emplace();"))
    faults.after_destructor("reset", scene.add("maybe.reset();"))


STORAGES: list[Storage] = [
    heap, heap, heap, heap_array, stack, stack, arena, arena, failed_construction, moved_bytewise,
    vector, optional, returned,
    _lasting("static", is_global=True), _lasting("static", is_global=False),
    _lasting("thread_local", is_global=True), _lasting("thread_local", is_global=False),
]
