"""A lit format that builds and runs a corpus case at each optimisation level."""

import os
import shlex
import shutil
import signal
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import lit.formats
import lit.Test
from corpus_case import Case, is_case_folder, read_directive

BUILD_LIMIT_S = 120
RUN_LIMIT_S = 30


@dataclass
class Attempt:
    """One case at one level, in a folder of its own."""

    case: Case
    level: str
    folder: Path
    config: Any
    params: dict[str, str]
    log: list[str] = field(default_factory=list)

    def call(self, command: list[str], limit: int, options: str = "") -> tuple[int, str]:
        """Runs a command in its own process group, so that no forked child outlives it."""
        setting = [f"VPTRSAN_OPTIONS={options}"] if options else []
        self.log.append(f"$ {shlex.join([*setting, *command])}")
        with subprocess.Popen(
            command, cwd=self.folder, env={**self.config.environment, "VPTRSAN_OPTIONS": options},
            start_new_session=True, text=True, errors="replace",
            stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE,
        ) as process:
            try:
                stderr = process.communicate(timeout=limit)[1]
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
        if stderr or process.returncode:
            self.log.append(f"{stderr}[exit status {process.returncode}]")
        return process.returncode, stderr

    def compiler(self, cxx: bool, plain: bool) -> list[str]:
        name = "clang++" if cxx else "clang"
        common = ["-g", f"-O{self.level}", "-w", *shlex.split(self.params.get("target", ""))]
        # From version 15, libstdc++ would stop some cases at -O0 with an assertion of its own.
        common.append("-D_GLIBCXX_NO_ASSERTIONS")
        if cxx and "stdlib" in self.params:
            common.append(f"-stdlib={self.params['stdlib']}")
        if plain:
            return [f"{self.config.llvm_prefix}/bin/{name}", *common]
        extra = shlex.split(self.params.get("flags", ""))
        prefix = self.params.get("prefix", self.config.build_root)
        return [f"{prefix}/bin/vptrsan-{name}", *extra, *common]

    def build_commands(self) -> Iterator[list[str]]:
        flags = shlex.split(read_directive("FLAGS", self.case.files))
        inputs = []
        for source in self.case.sources:
            cxx = source.suffix == ".cpp"
            own = [flag for flag in flags if cxx or not flag.startswith("-std=c++")]
            own += shlex.split(read_directive("FILE-FLAGS", [source]))
            role = source.stem if is_case_folder(source.parent) else "main"
            command = [*self.compiler(cxx, "plain" in role.split("_")), str(source)]
            if role.startswith(("lib", "plugin")):
                output = f"./{source.stem}.so"
                yield [*command, "-fvisibility=default", *own, "-shared", "-fPIC", "-o", output]
            else:
                output = f"{source.stem}.o"
                yield [*command, *own, "-c", "-o", output]
            if not role.startswith("plugin"):
                inputs.append(output)
        cxx = any(source.suffix == ".cpp" for source in self.case.sources)
        yield [*self.compiler(cxx, False), *inputs, *flags, "-o", "case"]

    def grade(self) -> str:
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(parents=True)
        self.log.append(f"$ cd {shlex.quote(str(self.folder))}")
        options = [self.params.get("options", ""), read_directive("OPTIONS", self.case.files)]
        try:
            if any(self.call(command, BUILD_LIMIT_S)[0] for command in self.build_commands()):
                return "no-build"
            command = [*shlex.split(self.params.get("runner", "")), "./case"]
            status, stderr = self.call(command, RUN_LIMIT_S, ":".join(filter(None, options)))
        except subprocess.TimeoutExpired:
            return "timeout"
        return self.case.grade(status, stderr)


class CorpusFormat(lit.formats.FileBasedTest):  # type: ignore[misc]
    def getTestsForPath(
        self, suite: Any, path: tuple[str, ...], lit_config: Any, config: Any
    ) -> Iterator[Any]:
        """A folder that is one case goes by the name of its main file."""
        source = Path(suite.getSourcePath(path))
        if source.stem == "main" or not is_case_folder(source.parent):
            yield from super().getTestsForPath(suite, path, lit_config, config)

    def execute(self, test: Any, lit_config: Any) -> Any:
        case = Case.of(Path(test.getSourcePath()))
        if not case.kinds:
            return lit.Test.Result(lit.Test.UNRESOLVED, "the case has no `// KIND:` line")
        levels = lit_config.params.get("levels", "0,2").replace(",", " ").split()
        if not levels:
            return lit.Test.Result(lit.Test.UNRESOLVED, "the parameter `levels` is empty")
        wanted = "clean" if case.kinds == ["none"] else "exact"
        failures = []
        for level in levels:
            folder = Path(f"{test.getExecPath()}.O{level}")
            attempt = Attempt(case, level, folder, test.config, lit_config.params)
            grade = attempt.grade()
            if grade == wanted:
                shutil.rmtree(folder)
            else:
                failures += [f"-O{level}: graded {grade}, not {wanted}", *attempt.log, ""]
        return lit.Test.Result(lit.Test.FAIL if failures else lit.Test.PASS, "\n".join(failures))
