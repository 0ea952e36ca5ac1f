"""Runs a built program, and compares what it does with the known answer."""

import re
from pathlib import Path

from build import run
from source import Fault, Program
from symbolize import symbolize

_NOTICE = re.compile(r".*a destroyed (\w+) was used, but uninstrumented code may have built it.*\n")


def judge_valid_run(program: Program, folder: Path, has_plain_build: bool) -> str | None:
    """Returns what is wrong, if anything."""
    actual = run(["./sanitized"], folder)
    expected = run(["./plain"], folder) if has_plain_build else None
    if expected and expected.returncode:
        return f"the plain build exits with {expected.returncode}\n{expected.stderr}"
    notice = _NOTICE.fullmatch(actual.stderr)
    is_excused = notice and notice[1] in program.rebuilt_unseen
    if actual.returncode or (actual.stderr and not is_excused):
        return f"it exits with {actual.returncode}\n{actual.stderr}"
    if expected and actual.stdout != expected.stdout:
        return f"it prints {actual.stdout!r}, and the plain build {expected.stdout!r}"
    return None


def _names(text: str, location: str) -> bool:
    return re.search(rf"#\d+ .*\b{re.escape(location)}\b", text) is not None


def judge_fault(program: Program, fault: Fault, folder: Path, symbolizer: str,
                options: str = "") -> str | None:
    """Returns what is wrong, if anything."""
    result = run(["./sanitized", str(fault.number)], folder, f"symbolize=0:{options}")
    report = symbolize(result.stderr, folder, symbolizer)
    kind = re.search(r"ERROR: VptrSanitizer: (\S+)", report)
    first_stack, _, history = report.partition("\n\n")
    top_frame = re.search(r"#0 .*", first_stack)
    at = program.location(fault.at)
    starts = [at, *map(program.location, fault.inside)]
    causes = [program.location(cause) for cause in fault.causes]
    if not kind or result.returncode != 1:
        problem = f"no report, or exit status {result.returncode}"
    elif kind[1] not in fault.kind.split("|"):
        problem = f"reported as {kind[1]}"
    elif not (top_frame and _names(first_stack, at)
              and any(_names(top_frame[0], start) for start in starts)):
        problem = "reported at another line"
    elif not all(_names(history, cause) for cause in causes):
        problem = f"the report does not blame {' and '.join(causes)}"
    else:
        return None
    return f"{fault.name}, {fault.kind} at {at}: {problem}\n{report}"
