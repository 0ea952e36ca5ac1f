"""Adds indices and strings near the edges of arrays, and accesses near the end of a container."""

from random import Random

from source import Program, Unit

_ELEMENTS = ["char", "short", "int", "long", "double"]


def _checked_unit(rng: Random, program: Program) -> Unit:
    return rng.choice([unit for unit in program.units if unit.mode == "full"])


def _next_fault(program: Program) -> str:
    return f"(fault == {len(program.faults) + 1})"


def add_array(rng: Random, program: Program) -> str:
    """Returns the statement that uses an array up to one edge, or past it in the faulty run."""
    unit, element, count = _checked_unit(rng, program), rng.choice(_ELEMENTS), rng.randint(2, 40)
    declaration, target = rng.choice([
        (f"{element} cells[{count}];", "@[#]"),
        (f"{element} cells[1][{count}];", "@[0][#]"),
        (f"{element} cells[{count}];", "*(@ + #)"),
        (f"struct {{ char tag; {element} value; }} cells[{count}];", "@[#].value"),
    ])
    program.header.add(f"struct Holder {{ long before[200]; {declaration} long after[200]; }};")
    program.header.add("void use_array(Holder *holder, long index);")
    kind, setup, array = rng.choice([
        ("intra-object-overflow", "", "holder->cells"),
        ("intra-object-overflow", "Holder copy = *holder; hide(&copy);", "copy.cells"),
        ("global-buffer-overflow", f"static {declaration} hide(&cells);", "cells"),
        ("stack-buffer-overflow", f"{declaration[:-1]} = {{}}; hide(&cells);", "cells"),
    ])
    place = target.replace("@", array).replace("#", "index")
    use = rng.choice([f"note({place});", f"{place} = 1;", f"{place} += 2;",
                      f"auto *at = &{place}; note(*at);", f"auto &at = {place}; at = 3;"])
    at = unit.add(f"void use_array(Holder *holder, long index) {{ {setup} {use} hide(&{array}); }}")
    edge, step = rng.choice([(0, -1), (count - 1, 1)])
    index = f"{edge} + {_next_fault(program)} * {step * rng.choice([1, 1, 2, 50])}"
    program.add_fault(f"index in {place}", kind, at, [])
    return f"{{ Holder *holder = new Holder(); use_array(holder, {index}); delete holder; }}"


def add_string(rng: Random, program: Program) -> str:
    """Returns the statement that fills a member array, with one more byte in the faulty run."""
    unit, size = _checked_unit(rng, program), rng.randint(2, 30)
    program.header.add(f"struct Label {{ int id; char text[{size}]; long after[8]; }};")
    program.header.add("void set_label(Label *label, const char *text);")
    call = rng.choice(["strcpy(label->text, text)", "strcat(label->text, text)",
                       'sprintf(label->text, "%s", text)', 'snprintf(label->text, 64, "%s", text)',
                       "strncpy(label->text, text, __builtin_strlen(text) + 1)"])
    at = unit.add(f"void set_label(Label *label, const char *text) {{ __builtin_{call}; }}")
    text = f'&"{"x" * size}"[!{_next_fault(program)}]'
    program.add_fault(f"string in {call}", "intra-object-overflow", at, [])
    return f"{{ Label label = {{}}; set_label(hide(&label), {text}); note(label.text[0]); }}"


def add_container(rng: Random, program: Program) -> str:
    """Returns the statement that has any files change a vector, and then reads near its end."""
    vector = f"std::vector<{rng.choice(_ELEMENTS)}>"
    statements = [f"{vector} items; items.reserve({rng.choice([0, 50, 3000])});"]
    for number in range(rng.randint(1, 5)):
        count = rng.randint(1, 200)
        change = rng.choice([f"for (int i = 0; i < {count}; i++) items.push_back(i);",
                             f"items.insert(items.begin(), {count}, 1);", f"items.resize({count});",
                             f"items.assign({count}, 2);", "items.clear();",
                             f"{vector} other({count}); other.reserve(400); items.swap(other);"])
        program.header.add(f"void change{number}({vector} &items);")
        rng.choice(program.units).add(f"void change{number}({vector} &items) {{ {change} }}")
        statements.append(f"change{number}(items); for (auto item : items) note(item);")
    program.header.add(f"void use_end({vector} &items, long past);")
    shrink = rng.choice(["items.pop_back();", "items.resize(items.size() - 2);",
                         "items.erase(items.end() - 1);"])
    unit = _checked_unit(rng, program)
    unit.add(f"void use_end({vector} &items, long past) {{ items.resize(items.size() + 3);")
    unit.add(f"  auto *data = items.data(); {shrink}")
    at = unit.add("  note(data[items.size() - 1 + past]); }")
    statements.append(f"use_end(items, {_next_fault(program)});")
    program.add_fault(f"read after {shrink}", "container-overflow", at, [])
    return f"{{ {' '.join(statements)} }}"
