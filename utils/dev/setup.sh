# shellcheck shell=bash
# Shell functions that take a machine to a configured build. utils/run, utils/check and the
# scripts in utils/dev source this file.
# Its messages go to stderr, which leaves stdout to the program that utils/run runs.

fail() {
  echo "${0##*/}: error: $*" >&2
  exit 2
}

root=$(realpath "$(dirname "$(realpath "${BASH_SOURCE[0]}")")/../..")
cache=${XDG_CACHE_HOME:-$HOME/.cache}/vptrsan
[[ ${VPTRSAN_LLVM:-19} =~ ^(18|19|2[0-3])$ ]] ||
  fail "VPTRSAN_LLVM is '$VPTRSAN_LLVM'; it must be a number from 18 to 23"

# Prints the version and the prefix of a suitable LLVM, if there is one. The arguments are options for CMake.
setup_find_llvm() {
  ! command -v cmake > /dev/null || cmake "$@" -P "$root/utils/package/find-llvm.cmake" 2>&1 | grep '^[0-9]' || true
}

# build/ keeps the LLVM that it has. Any other version is built in build-VERSION/.
configured=$(sed -n 's/^LLVM_DIR:[A-Z]*=//p' "$root/build/CMakeCache.txt" 2> /dev/null || true)
read -r llvm llvm_prefix <<< "$(setup_find_llvm -DLLVM_DIR="$configured" -DVPTRSAN_LLVM="${VPTRSAN_LLVM-}")"
build=$root/build
if [[ ${VPTRSAN_LLVM-} && ($configured && ! $llvm || ! $configured && $VPTRSAN_LLVM != 19) ]]; then
  build=$root/build-$VPTRSAN_LLVM
  read -r llvm llvm_prefix <<< "$(setup_find_llvm -DVPTRSAN_LLVM="$VPTRSAN_LLVM" \
    -DCMAKE_PROGRAM_PATH="$cache/llvm-$VPTRSAN_LLVM/bin")"
fi
llvm=${llvm:-${VPTRSAN_LLVM:-19}}
llvm_prefix=${llvm_prefix:-/usr/lib/llvm-$llvm}

build_packages=(binutils cmake libelf-dev libjansson-dev ninja-build)
llvm_test_packages=(llvm-19-tools) # It provides lit, which other packages of LLVM may lack.
if [[ $llvm_prefix == /usr/lib/llvm-* ]]; then
  build_packages+=("clang-$llvm" "clang-tools-$llvm" "libclang-$llvm-dev" "libclang-cpp$llvm-dev"
    "libclang-rt-$llvm-dev" "llvm-$llvm" "llvm-$llvm-dev")
  llvm_test_packages=("lld-$llvm" "llvm-$llvm-tools")
fi
test_packages=(
  afl++
  autoconf
  catch2
  ccache
  doctest-dev
  dpkg-dev
  file
  gdb
  git
  libc++-19-dev # Every compiler uses this one, because Debian lets only one version be installed.
  libc++abi-19-dev
  libcmocka-dev
  libgoogle-perftools-dev
  libgtest-dev
  libjemalloc-dev
  libmimalloc-dev
  libtbb-dev
  "${llvm_test_packages[@]}"
  make
  meson
  pkgconf
  python3
  python3-dev
  python3-psutil
  strace
  valgrind # This package provides ms_print.
)
lint_packages=(
  clang-format-19
  clang-tidy-19
  flake8
  g++-aarch64-linux-gnu # clang-tidy reads its headers.
  mypy
  shellcheck
)

# Off Debian and Ubuntu nothing is installed. This names the packages, unless the build has what it needs.
setup_name_packages() {
  [[ -x $llvm_prefix/bin/clang ]] && command -v ninja > /dev/null &&
    "$llvm_prefix/bin/clang" --sysroot=/ -include gelf.h -include jansson.h -E -x c /dev/null &> /dev/null && return
  fail "install clang and LLVM 18 to 23 with their development files, CMake, Ninja, libelf and Jansson.
  Fedora and RHEL: dnf install clang-devel clang-tools-extra llvm-devel compiler-rt cmake ninja-build \\
    elfutils-libelf-devel jansson-devel
  Arch: pacman -S clang llvm compiler-rt cmake ninja libelf jansson
  conda-forge: clangxx clangdev llvmdev compiler-rt cmake ninja elfutils jansson"
}

# Installs whichever of the named Debian packages are missing.
setup_install() {
  if ! command -v apt-get > /dev/null; then
    setup_name_packages
    return
  fi
  local installed package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  installed=$(dpkg-query --show --showformat '${db:Status-Status} ${Package}\n')
  for package; do
    grep -qxF "installed $package" <<< "$installed" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  echo "Installing missing Debian packages: ${missing[*]}" >&2
  if ((EUID != 0)); then
    command -v sudo > /dev/null || fail "there is no sudo; as root, run: apt-get install ${missing[*]}"
    apt=(sudo "${apt[@]}")
  fi
  # Go on if the update fails, because the unreachable package source may be an unrelated one.
  "${apt[@]}" update < /dev/null >&2 || echo "Going on with the package lists at hand." >&2
  "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" < /dev/null >&2 ||
    fail "apt-get could not install: ${missing[*]}"
}

setup_for_build() { setup_install "${build_packages[@]}"; }
setup_for_tests() { setup_install "${build_packages[@]}" "${test_packages[@]}"; }
setup_for_lint() { setup_install "${build_packages[@]}" "${test_packages[@]}" "${lint_packages[@]}"; }

# Configures the build folder. The arguments are further options for CMake.
# shellcheck disable=SC2120
setup_configure() {
  cmake -S "$root" -B "$build" -G Ninja -DVPTRSAN_LLVM="$llvm" -DCMAKE_PROGRAM_PATH="$llvm_prefix/bin" \
    --no-warn-unused-cli --log-level=WARNING "$@" > /dev/null
}

# Builds the named targets.
setup_build() {
  cmake --build "$build" --target "$@" < /dev/null |
    sed -u '/^ninja: no work to do/d; /Re-checking globbed directories/d' >&2
}
