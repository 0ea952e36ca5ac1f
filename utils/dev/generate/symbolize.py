"""Gives lines to the frames of reports. One symbolizer serves all the programs of a process."""

import json
import re
import subprocess
from functools import cache
from pathlib import Path

_FRAME = re.compile(r" *(#\d+) 0x\w+ \((.*)\+(0x\w+)\)")
_CACHE_BYTES = 1 << 22


@cache
def _start(symbolizer: str) -> "subprocess.Popen[str]":
    """The child ends when this process does, because its input is then closed."""
    words = [symbolizer, "--no-debuginfod", "--output-style=JSON", f"--cache-size={_CACHE_BYTES}"]
    return subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def _places(symbolizer: str, module: Path, offset: str) -> list[str]:
    """The first is the innermost of the functions that were inlined there."""
    child = _start(symbolizer)
    assert child.stdin and child.stdout
    print(f'"{module}" {offset}', file=child.stdin, flush=True)
    answer = child.stdout.readline()
    if not answer:
        raise OSError(f"{symbolizer} has ended")
    return [f"{place['FunctionName']} {Path(place['FileName']).name}:{place['Line']}"
            for place in json.loads(answer).get("Symbol", [])]


def symbolize(report: str, folder: Path, symbolizer: str) -> str:
    """Rewrites the frames that are in the program's own modules, which `folder` holds."""
    def rewrite(frame: re.Match[str]) -> str:
        module = folder.absolute() / Path(frame[2]).name
        places = _places(symbolizer, module, frame[3]) if module.exists() else []
        return "\n".join(f"    {frame[1]} in {place}" for place in places) or frame[0]

    return _FRAME.sub(rewrite, report)
