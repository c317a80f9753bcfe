#!/bin/bash
# Usage: compile.sh BODY OUTPUT [GLSLANG FLAG...]
# Compiles GLSL functions as a compute shader that has the buffer `int a[]`.
set -eu
cat "$(dirname "$0")/prelude.glsl" "$1" >"$2.comp"
glslangValidator -V --quiet --target-env vulkan1.1 "${@:3}" "$2.comp" -o "$2"
