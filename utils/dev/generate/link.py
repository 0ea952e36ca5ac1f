"""Finds the linker's own command, since to start the compiler for a link doubles its cost."""

import shlex
import shutil
import subprocess
from functools import cache

_INPUT, _OUTPUT = "/dev/null", "generated-output"


@cache
def linker_flags() -> list[str]:
    """Chooses the linker that takes the least time over a small program."""
    return [f"-fuse-ld={name}" for name in ("gold", "lld") if shutil.which(f"ld.{name}")][:1]


@cache
def _template(driver: tuple[str, ...]) -> list[str]:
    result = subprocess.run([*driver, "-###", _INPUT, "-o", _OUTPUT], capture_output=True,
                            text=True, check=False)
    words = shlex.split(result.stderr.splitlines()[-1]) if result.stderr else []
    if result.returncode or _INPUT not in words:
        return [*driver, _INPUT, "-o", _OUTPUT]
    return words


def link_command(driver: list[str], inputs: list[str], output: str) -> list[str]:
    """Returns what the compiler command `driver` would run to link the inputs."""
    replacements = {_INPUT: inputs, _OUTPUT: [output]}
    return [new for word in _template(tuple(driver)) for new in replacements.get(word, [word])]
