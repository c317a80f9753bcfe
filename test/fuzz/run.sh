#!/usr/bin/env bash
# run.sh BUILD [SECONDS [LIBFUZZER FLAGS]]: runs the fuzzers side by side.
# The seeds come from the tests and the shaders. Logs and failing inputs are left in BUILD.
set -euo pipefail

tests=$(cd "$(dirname "$0")/.." && pwd)
shaders=$tests/../shaders
cd "$1"
seconds=${2:-1200}
shift $(($# < 2 ? $# : 2))

mkdir -p corpus-bytes corpus-graphs corpus-scf
cp "$shaders"/{irreducible.spvasm,mlir/gcd.mlir} "$tests/target/spirv/ir/Inputs/format-1.mlir" corpus-bytes/
for test in "$tests"/target/spirv/ir/{spirv-module,construct-in-header}.test; do
  split-file-22 "$test" bodies
  mv bodies/*.mlir corpus-bytes/
  rm -r bodies
done
for text in "$tests"/{spirv/check,passes,target/spirv/{repair,write}}/*.spvasm; do
  version=$(sed -n 's/^; Version: //p' "$text" | head -n 1)
  spirv-as --target-env "spv${version:-1.6}" "$text" \
    -o "corpus-bytes/$(basename "$text" .spvasm).spv" 2>/dev/null || continue
done
for test in "$tests"/spirv/mend/*.test; do
  split-file-22 "$test" bodies
  for body in bodies/*; do
    bash "$tests/spirv/mend/Inputs/module.sh" "$body" |
      spirv-as --target-env spv1.3 --preserve-numeric-ids - -o "corpus-bytes/${body##*/}.spv"
  done
  rm -r bodies
done
for shader in "$shaders"/glsl/*; do
  name=corpus-bytes/$(basename "$shader")
  glslangValidator --quiet --target-env vulkan1.2 "$shader" -o seed.spv || continue
  spirv-opt -O --skip-block-layout seed.spv -o "$name.structured.spv"
  spirv-dis --raw-id "$name.structured.spv" | grep -v Merge |
    spirv-as --target-env spv1.5 --preserve-numeric-ids - -o "$name.spv"
done
glslangValidator --quiet -V -x "$shaders/glsl/mandelbrot.comp" -o corpus-bytes/words.txt
for text in "$tests"/{spirv/check,passes,target/spirv/{repair,write}}/*.spvasm; do
  spirv-structurize --emit=mlir "$text" \
    -o "corpus-bytes/$(basename "$text" .spvasm).mlir" 2>/dev/null || continue
done

# MLIR is not instrumented, so it does not unpoison what our inline code poisons.
export ASAN_OPTIONS=allow_user_poisoning=0:detect_container_overflow=0
fuzz() {
  local target=$1
  shift
  "bin/fuzz-$target" "corpus-$target" -max_total_time="$seconds" -timeout=20 \
    -artifact_prefix="$target-" "$@" >"$target.log" 2>&1 || { tail -n 60 "$target.log" && false; }
  echo "fuzz-$target: $(tail -n 1 "$target.log")"
}
fuzz bytes -max_len=8192 -len_control=0 "$@" &
bytes=$!
fuzz scf -max_len=192 -len_control=0 "$@" &
status=0
fuzz graphs -max_len=192 -len_control=0 "$@" || status=1
wait $! || status=1
wait "$bytes" || status=1
exit $status
