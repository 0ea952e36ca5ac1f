"""Prints each place where a source tree breaks a rule of its structure, and fails if there is one.

usage: structure.py text ROOT            checks the rules that the source text shows
       structure.py objects BUILD        checks the rules that the built objects show
"""

import collections
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

MAX_COLUMNS = 120

# A folder may include itself and the folders before it.
RUNTIME_LAYERS = (
    "base arch os trace shadow objects members generations report stack heap containers leak "
    "stats check entry"
).split()
PASS_LAYERS = "cxxabi emit objects members bounds linkage stack generations memory".split()
PASS_SHARED = ("Options.h", "Compat.h", "Tags.h", "ClassRecord.h")

ARCH = ("runtime/arch/",)
LINUX = ("runtime/arch/", "runtime/os/linux/", "runtime/entry/linux/")

# Each row is a kind of knowledge, a pattern that shows it, and the only paths that may have it.
KNOWLEDGE = [
    ("a raw system call", r"\b(SYSCALL|SYS_\w+|syscall\w*)\b", LINUX),
    ("a path in /proc", r"/proc\b", LINUX),
    ("a name of ELF", r"\b(Elf(32|64|W)\w*|P[FT]_[A-Z]\w*|dl_\w*phdr\w*|dlpi_\w+)\b", LINUX),
    ("a private name of glibc", r"\b(__libc_|_dl_)\w+", LINUX),
    ("a header of Linux", r"<(linux/\w+|elf|link|sys/(mman|auxv|single_threaded))\.h>", LINUX),
    # An __asm__ that only gives a symbol its name is not assembly.
    ("assembly", r"\b(__asm__|asm)\s*(volatile|goto)|^\s*(__asm__|asm)\s*\(\"[^_]", ARCH),
    ("an intrinsic", r"\b(_mm\d*_\w+|__m\d+\w*|__builtin_ia32_\w+|\w*intrin\.h)", ARCH),
    # The fault handler reads its signal context in place.
    ("a register", r"\bREG_[A-Z]\w+", ("runtime/arch/", "runtime/entry/linux/")),
]
# entry/linux defines operator new and operator delete, so it must spell their names.
MANGLED_NAME = (
    "a mangled name",
    r'"(_Z|St\d)\w*',
    ("pass/cxxabi/", "runtime/objects/vtables.c", "runtime/entry/linux/"),
)

COMMENT_OR_LITERAL = re.compile(
    r"/\*.*?\*/|//[^\n]*|(\"(?:[^\"\\\n]|\\.)*\"|'(?:[^'\\]|\\.)')", re.S
)


def without_comments(text):
    return COMMENT_OR_LITERAL.sub(lambda m: m.group(1) or "\n" * m.group().count("\n"), text)


def runtime_may_include(path, header):
    own, other = path.split("/")[1], header.split("/")[0]
    if header.startswith(("arch/x86_64/", "arch/aarch64/")):
        return path.startswith(("runtime/arch/", "runtime/os/linux/"))
    if header.startswith("os/linux/") and not path.startswith(LINUX[1:]):
        return own == "os" and header != "os/linux/syscall.h"
    return other in RUNTIME_LAYERS[: RUNTIME_LAYERS.index(own) + 1]


def pass_may_include(path, header):
    own, other = path.split("/")[1], header.split("/")[0]
    if header in PASS_SHARED or other == own:
        return True
    if own in PASS_LAYERS:
        return other in PASS_LAYERS[: PASS_LAYERS.index(own)]
    if own == "frontend" or own in (*PASS_SHARED, "Options.cpp"):
        return False
    return other not in ("frontend", "..")  # The other top-level files put the steps together.


def check_includes(root, path, lines):
    part, own = path.split("/")[:2]
    known = RUNTIME_LAYERS if part == "runtime" else [*PASS_LAYERS, "frontend"]
    if own not in known and (part == "runtime" or path.count("/") > 1):
        yield f"{path}: {own} is no layer"
        return
    may_include = runtime_may_include if part == "runtime" else pass_may_include
    for number, line in enumerate(lines, 1):
        match = re.match(r'\s*#\s*include\s*(["<](.*)[">])', line)
        if not match:
            continue
        header = match.group(2)
        if (root / path).with_name(Path(header).name).exists() and "/" not in header:
            continue  # It is in the same folder.
        is_ours = header.startswith("..") or (root / part / header).exists()
        if is_ours and not may_include(path, header):
            yield f"{path}:{number}: {own} may not include {match.group(1)}"


def check_knowledge(path, lines):
    rows = [*KNOWLEDGE, MANGLED_NAME] if path.startswith("runtime/") else [MANGLED_NAME]
    for what, pattern, homes in rows:
        for number, line in enumerate(lines, 1):
            match = None if path.startswith(homes) else re.search(pattern, line)
            if match:
                yield f"{path}:{number}: {what} does not belong here: {match.group().strip()}"


def check_own_header(root, path):
    """A platform's file, such as os/linux/pages.c, may implement the header of the layer above."""
    source = root / path
    layer = root.joinpath(*Path(path).parts[:2])
    if not any((folder / f"{source.stem}.h").exists() for folder in (source.parent, layer)):
        yield f"{path}: it has no header of its own"


def check_text(root):
    parts = ("include", "pass", "runtime")
    for file in sorted(file for part in parts for file in (root / part).rglob("*")):
        if not file.is_file():
            continue
        path, text = file.relative_to(root).as_posix(), file.read_text()
        for number, line in enumerate(text.splitlines(), 1):
            if len(line) > MAX_COLUMNS:
                yield f"{path}:{number}: the line has {len(line)} columns"
        if path.startswith("include/") or file.name == "CMakeLists.txt":
            continue
        lines = without_comments(text).splitlines()
        yield from check_includes(root, path, lines)
        yield from check_knowledge(path, lines)
        if path.startswith("runtime/") and not path.startswith("runtime/entry/"):
            if file.suffix == ".c":
                yield from check_own_header(root, path)
            elif file.suffix == ".S" and not path.startswith("runtime/arch/"):
                yield f"{path}: assembly does not belong here"


def runtime_objects(build):
    """Yields the source, the CMake target and the object file of each part of the libraries."""
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        output = words[words.index("-o") + 1]
        match = re.match(r"runtime/CMakeFiles/(\w+)\.dir/(.*)\.o$", output)
        if match:
            yield f"runtime/{match.group(2)}", match.group(1), build / output


def check_libraries(objects):
    """vptrsan_base keeps no state and is copied into both libraries, so it does not count."""
    libraries = collections.defaultdict(set)
    for path, target, _ in objects:
        layer = path.split("/")[1]
        is_trampoline = layer == "arch" and path.endswith(".S")  # It is the start of entry points.
        if layer != "entry" and target != "vptrsan_base" and not is_trampoline:
            libraries[layer].add(target.split("_")[1])
    for layer in sorted(libraries):
        if len(libraries[layer]) > 1:
            yield f"runtime/{layer}: it is split between the two libraries"


def check_mutual_calls(objects):
    sources = {str(file): path for path, _, file in objects}
    listing = subprocess.check_output(["llvm-nm", "-APg", *sources], text=True)
    definers, uses = {}, []
    for line in listing.splitlines():
        file, rest = line.split(": ", 1)
        name, kind = rest.split()[:2]
        if kind == "T":
            definers[name] = sources[file]
        elif kind == "U":
            uses.append((sources[file], name))
    calls = {(user, definers[name]): name for user, name in uses if name in definers}
    for (user, definer), name in sorted(calls.items()):
        if user < definer and (definer, user) in calls:
            yield f"{user} calls {name} in {definer}, which calls {calls[definer, user]} back"


def main():
    if sys.argv[1:2] == ["text"] and len(sys.argv) == 3:
        problems = list(check_text(Path(sys.argv[2])))
    elif sys.argv[1:2] == ["objects"] and len(sys.argv) == 3:
        objects = list(runtime_objects(Path(sys.argv[2])))
        if not objects:
            sys.exit(f"{sys.argv[2]} has no objects of the runtime")
        problems = [*check_libraries(objects), *check_mutual_calls(objects)]
    else:
        sys.exit(__doc__)
    for problem in problems:
        print(problem)
    sys.exit(bool(problems))


if __name__ == "__main__":
    main()
