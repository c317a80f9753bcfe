#!/bin/bash
# Usage: stock-route.sh SCRATCH SHADER...
#
# Takes each shader, without its merge instructions, through MLIR's own reader,
# the structurizing pass and MLIR's own writer. A shader is skipped if MLIR
# cannot read it, or spoils it for a reason other than control flow.
set -uo pipefail
scratch=$1
shift
mkdir -p "$scratch"
status=0

deserialize() { mlir-translate --deserialize-spirv --spirv-structurize-control-flow=false "$@"; }
serialize() { mlir-translate --no-implicit-module --serialize-spirv "$@"; }

# With no pass in between, missing structure must be the only complaint.
upstream_copes() {
  deserialize "$1.flat.spv" -o "$1.mlir" && serialize "$1.mlir" -o "$1.same.spv" || return
  local complaint
  complaint=$(spirv-val "$1.same.spv" 2>&1) ||
    grep -E 'must be structured|preceded by an OpSelectionMerge|and a loop header' <<<"$complaint"
}

for shader; do
  name=${shader##*/}
  t=$scratch/$name
  if ! glslangValidator -V --quiet --target-env vulkan1.2 "$shader" -o "$t.spv" ||
    ! spirv-dis --raw-id "$t.spv" | grep -vE 'Op(Loop|Selection)Merge' |
    spirv-as --target-env vulkan1.2 - -o "$t.flat.spv"; then
    echo "FAILED $name"
    status=1
  elif ! upstream_copes "$t" &>"$t.log"; then
    echo "skipped $name"
  elif spirv-structurize-opt --no-implicit-module --structurize="form=single-exit verify=true" "$t.mlir" -o "$t.out.mlir" &&
    serialize "$t.out.mlir" -o "$t.out.spv" && spirv-val "$t.out.spv"; then
    echo "valid $name"
  else
    echo "FAILED $name"
    status=1
  fi
done
exit $status
