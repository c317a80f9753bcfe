#!/usr/bin/env bash
# module.sh BODY: prints the prelude around that function body. A line of BODY such as
# "NAMES OpName ..." goes to the prelude's mark of that name.
set -euo pipefail
awk 'NR == FNR {
       mark = $1 ~ /^[A-Z]+$/ ? $1 : "BODY"
       if (mark != "BODY") $1 = ""
       lines[mark] = lines[mark] $0 "\n"
       next
     }
     /^;[A-Z]+$/ { printf "%s", lines[substr($0, 2)]; next }
     1' "$1" "$(dirname "$0")/prelude.spvasm"
