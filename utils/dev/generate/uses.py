"""Statements that use an object through a view, for which @ stands."""

from scene import Scene, View


def checked_uses(scene: Scene, view: View) -> list[str]:
    """Uses that rely on the view's own vptr before anything else."""
    cls = view.cls
    function = scene.rng.choice(cls.declared_functions())
    uses = [
        f"note(@->f{function}());",
        f"note(hide(@)->f{function}());",
        f"note((@->*&{cls}::f{function})());",
    ]
    if cls.is_final:  # The compiler answers all the rest by itself.
        return uses
    uses += [f"note(@->{base}::value);" for base in cls.virtual_bases()]
    uses.append("note(dynamic_cast<void *>(@) == @);")
    if "-fno-rtti" not in scene.program.flags:
        uses.append("note(typeid(*@).name()[2]);")
        if cls is not scene.cls:
            uses.append(f"note(dynamic_cast<{scene.cls} *>(@) != nullptr);")
    return uses


def _downcast(view: View) -> str | None:
    """Back along the view's path, for as long as a static_cast may."""
    pointer, reached = "@", view.cls
    for derived in reversed(view.path[:-1]):
        if derived.bases[reached]:
            break
        pointer, reached = f"static_cast<{derived} *>({pointer})", derived
    return f"note({pointer}->f{reached.functions()[-1]}());" if pointer != "@" else None


def use_validly(scene: Scene) -> None:
    """Aims the views at the object that `p` now points to, and uses it from any file."""
    rng = scene.rng
    scene.aim_views()
    for _ in range(rng.randint(1, 4)):
        view = rng.choice(scene.views)
        uses = checked_uses(scene, view)
        uses.append(f"note(@->f{rng.choice(view.cls.functions())}());")
        uses.append(f"note(@->{view.cls}::f{view.cls.number}());")
        uses.append(f"{{ {view.cls} *same = hide(@); note(same->f{view.cls.number}()); }}")
        uses += filter(None, [_downcast(view)])
        scene.step(rng.choice([scene.unit, *scene.program.units]), view, rng.choice(uses))
