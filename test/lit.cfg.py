"""Configures lit: which files are tests, and the tools and substitutions that they may use."""

import os
import resource
import shlex
import sys
from typing import Any

import lit.formats

config: Any = globals()["config"]
lit_config: Any = globals()["lit_config"]

TIME_LIMIT_S = 900

if not hasattr(config, "build_root"):
    lit_config.fatal("run the tests with the `lit` in a build folder, such as build/lit")
for folder in config.source_root, config.build_root:
    if " " in folder:
        lit_config.fatal(f"lit does not quote %s and %t, so '{folder}' must not hold a space")

config.name = "vptrsan"
config.test_format = lit.formats.ShTest()
config.suffixes = [".c", ".cpp", ".ll", ".test"]
config.excludes = ["Inputs", "support", "unit"]
config.test_source_root = f"{config.source_root}/test"
config.test_exec_root = f"{config.build_root}/test"
config.available_features.add(f"llvm-{config.llvm_version}")
if os.getuid() == 0:
    config.available_features.add("root")
with open("/proc/sys/kernel/core_pattern", encoding="utf-8") as pattern:
    if pattern.read().startswith("core") and resource.getrlimit(resource.RLIMIT_CORE)[1] == -1:
        config.available_features.add("plain-cores")
lit_config.maxIndividualTestTime = lit_config.maxIndividualTestTime or TIME_LIMIT_S
sys.path.insert(0, f"{config.test_source_root}/corpus")

bin_folder = f"{config.build_root}/bin"
lib_folder = f"{config.build_root}/lib"
llvm_bin = f"{config.llvm_prefix}/bin"
support = f"{config.test_source_root}/support"
plugin = f"{lib_folder}/VptrSanitizer.so"

config.environment = {
    name: value for name, value in config.environment.items() if not name.endswith("SAN_OPTIONS")
}
config.environment["PATH"] = os.pathsep.join(
    [bin_folder, llvm_bin, f"{config.llvm_prefix}/libexec/llvm", config.environment["PATH"]]
)

# Substitutions apply in order, so a name must come before any shorter name that it starts with.
commands = {
    "%vptrsan_cxx": [f"{bin_folder}/vptrsan-clang++"],
    "%vptrsan_cc": [f"{bin_folder}/vptrsan-clang"],
    "%vptrsan": [f"{bin_folder}/vptrsan"],
    "%plain_cxx": [f"{llvm_bin}/clang++"],
    "%plain_cc": [f"{llvm_bin}/clang"],
    "%opt": [f"{llvm_bin}/opt", "-load", plugin, "-load-pass-plugin", plugin],
    "%lib": [lib_folder],
    "%status": ["sh", f"{support}/status.sh"],
    "%support": [support],
    "%src": [config.source_root],
}
config.substitutions += [(name, shlex.join(words)) for name, words in commands.items()]
