"""Adds a global that an earlier initializer uses in the faulty run, and only mentions otherwise."""

from random import Random

from source import Program


def add_initializers(rng: Random, program: Program) -> str:
    """Returns the statement that uses the global in good time."""
    # A library's initializers run before the executable's globals are known to the runtime.
    units = [unit for unit in program.units if unit.mode == "full" and not unit.is_library]
    early, late = sorted(rng.choices(units, k=2), key=units.index)
    members = rng.choice(["Registry() : count(*hide(&fuse) + 1) {}", "Registry();"])
    program.header.add(f"struct Registry {{ {members} long count; }};")
    program.header.add("extern Registry registry;")
    program.header.add("extern bool is_ready;")
    use = rng.choice(["note(registry.count);", "registry.count++;"])
    # glibc passes main's arguments to constructors too, and this one runs before the others.
    early.add("static int early_fault;")
    early.add("__attribute__((constructor(101))) static void read_fault(int count, char **words) {")
    early.add("  early_fault = count > 1 ? atoi(words[1]) : 0; }")
    early.add("static int early_use = [] { hide(&registry); note(is_ready && false);")
    at = early.add(f"  if (early_fault == {len(program.faults) + 1}) {use}")
    early.add("  return 0; }();")
    if members.endswith(";"):
        rng.choice(program.units).add("Registry::Registry() : count(1) {}")
    late.add("Registry registry;")
    late.add("bool is_ready = !*hide(&fuse);")
    program.add_fault("use before construction", "initialization-order-fiasco", at, [])
    return "note(registry.count + is_ready);"
