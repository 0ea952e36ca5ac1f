"""Writes a class as C++. Its functions feed the checksum that the program prints."""

from hierarchy import Class
from source import File


def _own_call(cls: Class) -> str:
    """A call that is dispatched while the object is not whole."""
    if not cls.functions():
        return f"note({cls.number});"
    return f"note(hide(this)->f{cls.functions()[0]}());"


def _functions(cls: Class) -> list[tuple[str, str, str, str]]:
    """The specifier, result, declarator and body of each."""
    terms = ["value"] * bool(cls.data)
    terms += [f"m{i}.f{m.functions()[0]}()" for i, m in enumerate(cls.members) if m.functions()]
    functions = []
    for number in cls.declared_functions():
        total = " + ".join([str(cls.number * 100 + number), *terms])
        functions.append(("virtual ", "long ", f"f{number}()", f"return {total};"))
    if cls.has_constructor:
        functions.append(("", "", f"{cls}()", f"{_own_call(cls)} burn_fuse();"))
    if cls.destructor != "implicit":
        specifier = "virtual " if cls.destructor == "virtual" else ""
        functions.append((specifier, "", f"~{cls}()", _own_call(cls)))
    return functions


def define_class(cls: Class, header: File) -> None:
    bases = ", ".join("virtual " * virtual + str(base) for base, virtual in cls.bases.items())
    if cls.is_packed:
        header.add("#pragma pack(push, 1)")
    header.add(f"struct {cls}{' final' * cls.is_final}{' : ' * bool(bases)}{bases} {{")
    for specifier, result, declarator, body in _functions(cls):
        if cls.home:
            header.add(f"  {specifier}{result}{declarator};")
            cls.home.add(f"{result}{cls}::{declarator} {{ {body} }}")
        else:
            header.add(f"  {specifier}{result}{declarator} {{ {body} }}")
    if cls.declares_pool:
        header.add("  static void *operator new(size_t) { return pool_take(); }")
        header.add("  static void operator delete(void *slot) { pool_give(slot); }")
    for declaration in cls.data + [f"{member} m{i}" for i, member in enumerate(cls.members)]:
        header.add(f"  {declaration};")
    header.add("};")
    header.add(f"static_assert(sizeof({cls}) <= SlotSize);")
    if cls.is_packed:
        header.add("#pragma pack(pop)")
