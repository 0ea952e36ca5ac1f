#!/bin/busybox sh
# shellcheck shell=dash
# The first process of the emulated machine. It runs the tests that need a real kernel, and powers off.
/bin/busybox --install -s /bin
mount -t proc proc /proc
mount -t devtmpfs dev /dev
cd /tmp || exit
export LD_LIBRARY_PATH=/lib
failures=0

# expect NAME PATTERN COMMAND...: the command's output must have a line that matches.
expect() {
  local name="$1" pattern="$2"
  shift 2
  "$@" > output 2>&1
  if grep -q "$pattern" output; then
    echo "passed: $name"
  else
    echo "FAILED: $name" && head -n 30 output
    failures=$((failures + 1))
  fi
}

grep -m 1 KernelPageSize /proc/self/smaps
expect "full mode" "ERROR: VptrSanitizer: double-delete" double_delete
expect "objects mode" "ERROR: VptrSanitizer: double-delete" objects_mode
expect "a leak check among sleeping threads" "leak of 77 byte" threads leak
expect "no call fails during leak checks" "^failed calls: 0, leaks: 0" threads clean
expect "a write is told from a read" "Write through a null pointer" threads null
expect "a stack overflow" "ERROR: VptrSanitizer: stack-overflow" threads recurse
expect "a large block" "ERROR: VptrSanitizer: heap-use-after-free" threads large
for method in auto mprotect; do
  expect "page guards by $method" "ERROR: VptrSanitizer: heap-buffer-overflow" \
    env VPTRSAN_OPTIONS=guard=1:guard_method=$method LD_PRELOAD=/lib/libvptrsan_heap.so plain overflow
done
for case in leak_check_interrupts_sleep fork_while_allocating vfork_exec_spawn reachable_from_mmap; do
  expect "$case" "^status 0" sh -c "/bin/$case; echo status \$?"
done
expect "a leak in a forked child" "ERROR: VptrSanitizer: memory-leak" leak_in_child_of_threaded_parent
expect "vptrsan layouts" "agree" vptrsan layouts /bin/double_delete
expect "vptrsan run" "ERROR: VptrSanitizer: heap-buffer-overflow" vptrsan run plain overflow

leaky_server &
sleep 2
expect "vptrsan inspect" "Session, allocated at" vptrsan inspect $!
expect "the server runs on" "ChatLine" vptrsan inspect $!
kill $!

# shellcheck disable=SC3045
ulimit -c unlimited
expect "an abort" "ERROR: VptrSanitizer: ABRT" threads abort
expect "vptrsan describe" "4321-byte block, freed" vptrsan describe core* "$(sed -n 's/^block: //p' output)"

# With an unlimited stack and the most random bits, the libraries may land anywhere.
# shellcheck disable=SC3045
ulimit -s unlimited
for bits in $(seq 18 33); do echo "$bits" > /proc/sys/vm/mmap_rnd_bits; done 2> /dev/null
# shellcheck disable=SC2016
expect "20 starts with $(cat /proc/sys/vm/mmap_rnd_bits) random bits" "^20$" \
  sh -c 'for _ in $(seq 20); do double_delete; done 2>&1 | grep -c "ERROR: VptrSanitizer: double-delete"'

echo "failures: $failures"
poweroff -f
