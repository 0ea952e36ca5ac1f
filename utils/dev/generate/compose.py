"""Makes a whole program from a seed."""

from random import Random

from bounds import add_array, add_container, add_string
from dead_storage import DEAD_STORAGES
from definitions import define_class
from downcasts import downcast
from faults import Injector
from hierarchy import Class, random_hierarchy
from initializers import add_initializers
from member_order import member_order
from mismatch import add_mismatch
from recycled import recycled
from scene import Scene
from source import File, Mode, Program, Unit
from stage import Stage
from storage import STORAGES

_FLAG_CHANCES = {
    "-DSTANDARD_LIBRARY": 0.05,
    "-fno-rtti": 0.25,
    "-fvisibility-inlines-hidden": 0.25,
    "-fvptrsan-check=members": 0.15,
    "-fvptrsan-check=casts": 0.15,
}
_RECYCLED_CHANCE = 0.45


def _random_units(rng: Random) -> list[Unit]:
    modes: list[Mode] = ["full", "objects", "plain"]
    units = [Unit("main.cpp")]
    for name in "ab"[:rng.choice([1, 1, 1, 1, 2])]:
        units.append(Unit(f"{name}.cpp", mode=rng.choices(modes, [3, 1, 3])[0],
                          is_library=rng.random() < 0.35))
    for unit in units:
        unit.level = rng.choice("0001223s")
        unit.add('#include "classes.h"')
    if rng.random() < _RECYCLED_CHANCE:
        for unit in units:
            unit.carries_generations = unit is units[0] or (unit.mode == "full" and
                                                            rng.random() < 0.7)
    rng.shuffle(units)  # The order of linking decides whose inline functions are kept.
    return units


def _untracked(classes: list[Class], scenes: list[tuple[Scene, Class]]) -> set[Class]:
    """The classes for which a plain file may supply a constructor, a destructor or a vtable."""
    plain = [cls for cls in classes if cls.home and not cls.home.is_instrumented]
    for scene, other in scenes:
        if not (scene.unit.is_instrumented and scene.owner.is_instrumented):
            plain += [scene.cls, other]
    return {part for cls in plain for part in cls.parts()}


def _write_stage(rng: Random, program: Program, number: int) -> str:
    """Returns the name of its function."""
    home = rng.choice([unit for unit in program.units if unit.mode == "full"])
    stage = Stage(rng, program, number, home, is_shared=rng.random() < 0.6,
                  is_coroutine=program.standard == 20 and rng.random() < 0.6)
    if home.carries_generations and rng.random() < 0.5:
        recycled(stage)
    else:
        rng.choice([*DEAD_STORAGES, member_order, member_order, downcast, downcast])(stage)
    return stage.finish()


def compose(seed: int) -> Program:
    rng = Random(seed)
    units = _random_units(rng)
    flags = [flag for flag, chance in _FLAG_CHANCES.items() if rng.random() < chance]
    program = Program(File("classes.h"), units, flags, standard=rng.choice([17, 17, 17, 20]))
    program.header.add("#pragma once")
    program.header.add('#include "pools.h"')
    if program.standard == 20:
        program.header.add('#include "task.h"')
    rng.choice(units).add('#include "support.h"')

    # In some programs plain files only use objects, which leaves more room for faults.
    builders = units if rng.random() < 0.6 else [unit for unit in units if unit.is_instrumented]
    classes = random_hierarchy(rng, builders)
    for cls in classes:
        define_class(cls, program.header)
    polymorphic = [cls for cls in classes if cls.has_function]
    scenes = [(Scene(rng, program, f"scene{number}", max(rng.choices(polymorphic, k=2),
                                                         key=lambda cls: cls.number),
                     rng.choice(builders), rng.choice(builders)), rng.choice(polymorphic))
              for number in range(rng.randint(1, 2))]
    untracked = _untracked(classes, scenes)

    names = []
    for scene, other in scenes:
        is_tracked = untracked.isdisjoint(scene.cls.parts() + other.parts())
        scene.begin()
        rng.choice(STORAGES)(scene, Injector(scene, classes, is_tracked), other)
        scene.end()
        names.append(scene.name)
    names += [_write_stage(rng, program, number) for number in range(2)]
    calls = []
    for name in names:
        calls.append(f"run_in_thread({name});" if rng.random() < 0.2 else f"{name}();")
        calls.append("print_checksum();")
    if rng.random() < 0.3:
        bases = [cls for cls in classes if not cls.is_final]
        calls += filter(None, [add_mismatch(rng, program, bases)])
    calls += [add(rng, program) for add in (add_array, add_string, add_initializers)
              if rng.random() < 0.4]
    if "-DSTANDARD_LIBRARY" in flags:
        calls.append(add_container(rng, program))

    main = next(unit for unit in units if unit.name == "main.cpp")
    main.add("int main(int argc, char **argv) {")
    for statement in "fault = argc > 1 ? atoi(argv[1]) : 0;", *calls:
        main.add(f"  {statement}")
    main.add("}")
    return program
