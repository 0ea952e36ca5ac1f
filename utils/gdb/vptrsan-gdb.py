"""Makes gdb stop in a report's faulting frame, and adds the command `vptrsan describe`.

It also makes gdb's own core files hold the heap.
Load it with `gdb -x vptrsan-gdb.py PROGRAM`, or with `source vptrsan-gdb.py` in gdb.
"""

import os
import re
import subprocess
from typing import Any, Optional

import gdb  # type: ignore  # Only gdb's own interpreter has it.

# This file is share/vptrsan/vptrsan-gdb.py, in the installation that has the command.
TOOL = os.path.join(os.path.dirname(os.path.realpath(__file__)), "..", "..", "bin", "vptrsan")

reporter: Optional[Any] = None  # The thread that is stopped in a report.


def evaluate(expression: str) -> Any:
    """Evaluates C, whatever the language of the selected frame."""
    with gdb.with_parameter("language", "c"):
        return gdb.parse_and_eval(expression)


def address_of(symbol: str) -> Optional[int]:
    """Returns the address of a runtime symbol, or None. The symbol needs no debug information."""
    try:
        return int(evaluate(f"(unsigned long) &{symbol}"))
    except gdb.error:
        return None


def select_faulting_frame(event: Any) -> None:
    """Selects the program's faulting frame, if gdb has stopped because of a report."""
    global reporter
    reporter = None
    if isinstance(event, gdb.BreakpointEvent):
        return
    variable = address_of("__vptrsan_fault_pc")
    pc = variable and int(evaluate(f"*(unsigned long *) {variable}"))
    if not pc:
        return
    reporter = gdb.selected_thread()
    frame = gdb.newest_frame()
    # The report's pc is a return address. A frame that a signal interrupted is one byte before it.
    while frame and frame.pc() not in (pc, pc - 1):
        frame = frame.older()
    if frame:
        frame.select()
        gdb.write("vptrsan: the report's faulting frame:\n")
        gdb.execute("frame")


def fetch_description(function: int, address: int) -> str:
    """Asks the runtime to describe an address, while all other threads stay stopped.

    After a report, the call runs in the reporting thread, because that holds the report lock.
    """
    thread, frame = gdb.selected_thread(), gdb.selected_frame()
    (reporter if reporter and reporter.is_valid() else thread).switch()
    try:
        with gdb.with_parameter("scheduler-locking", "on"):
            with gdb.with_parameter("print inferior-events", False):
                text = evaluate(f"((char *(*)(unsigned long)) {function})({address}ul)")
        return str(text.string("utf-8", "replace"))
    finally:
        thread.switch()
        if frame.is_valid():
            frame.select()


def fetch_from_core(address: int) -> str:
    """Has the vptrsan command describe an address in the core file that gdb has open."""
    files = gdb.execute("info files", to_string=True)
    core = re.search(r"Local core dump file:\s+`(.*?)',\s+file type", files)
    if not core:
        raise gdb.GdbError("vptrsan describe cannot find the core file's name")
    try:
        run = subprocess.run([TOOL, "describe", "--", core[1], hex(address)], check=False,
                             capture_output=True, encoding="utf-8", errors="replace")
    except OSError as error:
        raise gdb.GdbError(f"cannot run {TOOL}: {error.strerror}") from None
    if run.returncode:
        raise gdb.GdbError(run.stderr.strip())
    return run.stderr + run.stdout


class Describe(gdb.Command):  # type: ignore[misc]
    """Say what lives at an address, and give its history.
    Usage: vptrsan describe EXPRESSION

    EXPRESSION is a pointer or a number. For any other value, its own address is taken."""

    def invoke(self, argument: str, from_tty: bool) -> None:
        self.dont_repeat()
        if not argument.strip():
            raise gdb.GdbError("usage: vptrsan describe EXPRESSION")
        inferior = gdb.selected_inferior()
        if not inferior.pid:
            raise gdb.GdbError("vptrsan describe needs a running process or a core file")
        is_core = inferior.connection.type == "core"
        function = address_of("__vptrsan_describe_to_string")
        if not function:
            raise gdb.GdbError("vptrsan's runtime is not loaded in this process")
        try:
            value = gdb.parse_and_eval(argument)
            if value.type.strip_typedefs().code not in (gdb.TYPE_CODE_PTR, gdb.TYPE_CODE_INT):
                value = value.address
            if value is None:
                raise gdb.GdbError(f"'{argument}' is not in memory")
            address = int(value) % 2**64
            gdb.write(fetch_from_core(address) if is_core else fetch_description(function, address))
        except gdb.error as error:
            raise gdb.GdbError(str(error)) from None


class PrepareCore(gdb.Command):  # type: ignore[misc]
    """Mark the heap's pages for the next core file. generate-core-file runs this by itself."""

    def invoke(self, argument: str, from_tty: bool) -> None:
        inferior = gdb.selected_inferior()
        function = address_of("__vptrsan_prepare_core")
        if function and inferior.pid and inferior.connection.type != "core":
            with gdb.with_parameter("scheduler-locking", "on"):
                evaluate(f"((void (*)(void)) {function})()")


class Prefix(gdb.Command):  # type: ignore[misc]
    """Ask VptrSanitizer about the program's memory."""


Prefix("vptrsan", gdb.COMMAND_DATA, prefix=True)
Describe("vptrsan describe", gdb.COMMAND_DATA, gdb.COMPLETE_EXPRESSION)
PrepareCore("vptrsan prepare-core", gdb.COMMAND_FILES)
gdb.execute("define hook-generate-core-file\nvptrsan prepare-core\nend")
gdb.events.stop.connect(select_faulting_frame)
