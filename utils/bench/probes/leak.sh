#!/usr/bin/env bash
# Times the leak check at 1 million and 10 million live blocks (about 1 GB), beside LeakSanitizer's.
set -euo pipefail
cd "$(dirname "$(realpath "$0")")/../../.."
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

build/bin/vptrsan-clang -O2 utils/bench/probes/leak_time.c -o "$work/vptrsan"
clang-19 -O2 -fsanitize=address utils/bench/probes/leak_time.c -o "$work/asan"
for blocks in 1000000 10000000; do
  for tool in vptrsan asan; do
    printf '%-8s' "$tool"
    timeout 300 "$work/$tool" "$blocks"
  done
done
