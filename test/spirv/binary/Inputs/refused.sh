#!/usr/bin/env bash
# Runs the tool on standard input and prints its message. Fails unless that is
# one line, the exit status is 1 and the old output is left as it was.
set -eu
echo old >out.spv
status=0
spirv-structurize --verify "$@" - -o out.spv 2>message || status=$?
cat message
[[ $status == 1 && $(wc -l <message) == 1 && $(<out.spv) == old ]]
