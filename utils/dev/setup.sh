# shellcheck shell=bash
# Shell functions that take a Debian machine to a configured build. utils/run, utils/check and the
# scripts in utils/dev source this file.
# Its messages go to stderr, which leaves stdout to the program that utils/run runs.

fail() {
  echo "${0##*/}: error: $*" >&2
  exit 2
}

root=$(realpath "$(dirname "$(realpath "${BASH_SOURCE[0]}")")/../..")
llvm=${VPTRSAN_LLVM:-19}
case $llvm in
  19) build=$root/build ;;
  22) build=$root/build-$llvm ;;
  *) fail "VPTRSAN_LLVM is '$llvm'; it must be 19 or 22" ;;
esac

build_packages=(
  binutils
  "clang-$llvm"
  cmake
  "libclang-$llvm-dev"
  "libclang-cpp$llvm-dev"
  "libclang-rt-$llvm-dev"
  libelf-dev
  libjansson-dev
  "llvm-$llvm"
  "llvm-$llvm-dev"
  ninja-build
)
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
  libc++-19-dev # Both compilers use this one, because Debian lets only one version be installed.
  libc++abi-19-dev
  libcmocka-dev
  libgoogle-perftools-dev
  libgtest-dev
  libjemalloc-dev
  libmimalloc-dev
  libtbb-dev
  "lld-$llvm"
  "llvm-$llvm-tools"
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
  mypy
  shellcheck
)

# Installs whichever of the named packages are missing.
setup_install() {
  command -v dpkg-query > /dev/null ||
    fail "this is not Debian; install the equivalents of these and use cmake directly: $*"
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
  cmake -S "$root" -B "$build" -G Ninja -DVPTRSAN_LLVM="$llvm" --log-level=WARNING "$@" > /dev/null
}

# Builds the named targets.
setup_build() {
  cmake --build "$build" --target "$@" < /dev/null |
    sed -u '/^ninja: no work to do/d; /Re-checking globbed directories/d' >&2
}
