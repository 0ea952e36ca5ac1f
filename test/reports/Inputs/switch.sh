#!/bin/sh
# switch.sh PROGRAM OPTION BUG...: each bug is reported unless OPTION=0, which leaves others alone.
set -eux
program=$1 option=$2
shift 2
is_reported() { ASAN_OPTIONS=symbolize=0:$1 "$program" "$2" 2>&1 | grep -q 'ERROR: VptrSanitizer'; }
for bug; do
  is_reported "" "$bug"
  ASAN_OPTIONS=$option=0 "$program" "$bug"
done
is_reported "$option=0" stack
