#!/bin/sh
# usage: switch.sh PROGRAM OPTION BUG...
# Succeeds if PROGRAM is reported for each BUG by default but not with OPTION=0, and if its unrelated
# bug "stack" is still reported with OPTION=0.
set -eux
program=$1 option=$2
shift 2
is_reported() { ASAN_OPTIONS=symbolize=0:$1 "$program" "$2" 2>&1 | grep -q 'ERROR: VptrSanitizer'; }
for bug; do
  is_reported "" "$bug"
  ASAN_OPTIONS=$option=0 "$program" "$bug"
done
is_reported "$option=0" stack
