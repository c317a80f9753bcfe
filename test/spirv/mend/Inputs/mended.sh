#!/usr/bin/env bash
# mended.sh BODY [OPTIONS]: prints the warnings, and then the result. Fails unless --strict
# refuses the module, --check lists it, --compare proves the result, and that needs no more work.
set -euo pipefail
name=$1
shift
bash "$(dirname "$0")/module.sh" "$name" >"$name.spvasm"
spirv-structurize --verify "$@" "$name.spvasm" -o "$name.spv" 2>&1
spirv-structurize --strict "$@" "$name.spv" -o - | cmp - "$name.spv"
spirv-structurize --compare "$@" "$name.spvasm" "$name.spv" 2>/dev/null
not spirv-structurize --strict "$name.spvasm" -o strict.spv 2>refusal
grep -q 'invalid input' refusal
not spirv-structurize --check "$@" "$name.spvasm" 2>listing
grep -q 'needs mending' listing
spirv-structurize "$@" "$name.spv" --emit=asm
