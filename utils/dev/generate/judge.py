"""Runs a built program, and compares what it does with the known answer."""

import re
from pathlib import Path

from build import run
from source import Fault, Program


def judge_valid_run(folder: Path) -> str | None:
    """Returns what is wrong, if anything."""
    expected, actual = run(["./plain"], folder), run(["./sanitized"], folder)
    if expected.returncode:
        return f"the plain build exits with {expected.returncode}\n{expected.stderr}"
    if actual.returncode or actual.stderr:
        return f"it exits with {actual.returncode}\n{actual.stderr}"
    if actual.stdout != expected.stdout:
        return f"it prints {actual.stdout!r}, and the plain build {expected.stdout!r}"
    return None


def _names(text: str, location: str) -> bool:
    return re.search(rf"#\d+ .*\b{re.escape(location)}\b", text) is not None


def judge_fault(program: Program, fault: Fault, folder: Path, options: str = "") -> str | None:
    """Returns what is wrong, if anything."""
    result = run(["env", f"VPTRSAN_OPTIONS={options}", "./sanitized", str(fault.number)], folder)
    report = result.stderr
    kind = re.search(r"ERROR: VptrSanitizer: (\S+)", report)
    first_stack, _, history = report.partition("\n\n")
    top_frame = re.search(r"#0 .*", first_stack)
    at = program.location(fault.at)
    causes = [program.location(cause) for cause in fault.causes]
    if not kind or result.returncode != 1:
        problem = f"no report, or exit status {result.returncode}"
    elif kind[1] not in fault.kind.split("|"):
        problem = f"reported as {kind[1]}"
    elif not top_frame or not _names(top_frame[0], at):
        problem = "reported at another line"
    elif not all(_names(history, cause) for cause in causes):
        problem = f"the report does not blame {' and '.join(causes)}"
    else:
        return None
    return f"{fault.name}, {fault.kind} at {at}: {problem}\n{report}"
