#!/bin/sh
# status.sh N COMMAND...: succeeds if COMMAND exits with status N.
expected=$1
shift
"$@"
test $? -eq "$expected"
