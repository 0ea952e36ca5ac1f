#!/usr/bin/env bash
# Measures page guards: a million live blocks (about 5 GB), the fallback past the kernel's limit on
# mappings, and the gmock workload beside Electric Fence. Needs `utils/bench/run --setup` and the
# Debian package electric-fence.
set -euo pipefail
cd "$(dirname "$(realpath "$0")")/../../.."
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
measure() {
  echo "== $1"
  command time -f '%U s user, %S s system, %M KB peak' timeout 300 "${@:2}"
}

clang-19 -O2 utils/bench/probes/guard_blocks.c -o "$work/blocks"
measure "guard markers" build/bin/vptrsan run "$work/blocks" 1000000
measure mprotect build/bin/vptrsan run --options guard_method=mprotect "$work/blocks" 100000

utils/bench/run --tools vptrsan-guard --only gmock --scale 5 --reps 1
# Of the cached builds, the native one is that with no sanitizer in it.
for gmock in "${XDG_CACHE_HOME:-$HOME/.cache}"/vptrsan-bench/build/gmock-*/gmock; do
  grep -qE 'libvptrsan|__(asan|ubsan)_' "$gmock" || break
done
measure "gmock, vptrsan run" build/bin/vptrsan run "$gmock" 5
measure "gmock, Electric Fence" env LD_PRELOAD=libefence.so.0 EF_ALIGNMENT=16 EF_ALLOW_MALLOC_0=1 \
  "$gmock" 5
