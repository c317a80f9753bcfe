#!/usr/bin/env bash
# run.sh archive|clone BUILD CC CXX MLIR-OPT: installs the project from the built archive
# or from a clone, moves the tree, and builds an outside project against it.
set -euo pipefail

root=$(cd "$(dirname "$0")/../../.." && pwd)
build=$2
export CC=$3 CXX=$4
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

if [[ $1 == archive ]]; then
  cpack --config "$build/CPackConfig.cmake" -B packages >cpack.log
  dpkg-deb --contents packages/*.deb | grep -c usr/bin/spirv-structurize
  dpkg-deb --contents packages/*.deb | grep -c spirv-structurize/code-generator
  mkdir installed
  tar -xf packages/*.tar.gz -C installed --strip-components=1
else
  git -C "$root" rev-parse HEAD >/dev/null || exit 77
  git clone -q "file://$root" clone
  cmake -S clone -B clone/build -G Ninja --log-level=WARNING -DSTRUCTURIZE_TESTS=OFF \
    -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=32 \
    -DCMAKE_CXX_FLAGS_RELEASE=-DNDEBUG -DSTRUCTURIZE_EXTERNAL="$root/external/prefix"
  cmake --build clone/build --target installed >build.log || { cat build.log && exit 1; }
  cmake --install clone/build --strip --prefix installed >install.log
  rm -rf clone
fi
mv installed "moved tree"
tree="$scratch/moved tree"
shader=$root/shaders/irreducible.spvasm

env -i "$tree/bin/spirv-structurize" --verify "$shader" -o direct.spv
env -i "$tree/bin/spirv-structurize-opt" --version
test -f "$tree/share/man/man1/spirv-structurize.1"
test -f "$tree/share/bash-completion/completions/spirv-structurize"
library=$(find "$tree" -name libspirv-structurize.so)
if ldd "$tree"/bin/* "$library" "${library%/*}"/spirv-structurize/{*plugin.so,code-generator} |
  grep -F -e "$root" -e 'not found'; then
  echo "the tree needs the files above" && exit 1
fi
if ldd "$tree/bin/spirv-structurize" "$library" | grep libLLVM; then
  echo "the tool or the library needs LLVM's library" && exit 1
fi
if nm -DC --defined-only "$library" | grep -Ev ' (spvs_|spirv_structurize::)'; then
  echo "the library exports the symbols above" && exit 1
fi
graph=${library%.so}-graph.so
if nm -DC --defined-only "$graph" | grep -v ' spvs_graph_'; then
  echo "the graph library exports the symbols above" && exit 1
fi
# The limit on size holds only for an optimised build, which the clone is not.
[[ $1 == clone ]] || (($(stat -Lc %s "$graph") < 300000))

# The moved tool must find its code generator, and opt must be able to load the plugin.
"${5%/*}/clang" --target=spirv64 -O2 -emit-llvm -c "$root/shaders/opencl/nested_exit.cl" -o - |
  "${5%/*}/opt" -load-pass-plugin "${library%/*}/spirv-structurize/llvm-plugin.so" \
    -passes=spirv-declare-loops | env -i "$tree/bin/spirv-structurize" --verify - -o kernel.spv

# The plugin for mlir-opt must have every pass, with the same results as spirv-structurize-opt.
plugin=$(dirname "$library")/spirv-structurize/plugin.so
"$tree/bin/spirv-structurize" "$shader" --emit=mlir -o shader.mlir
passes=$(printf ',structurize-%s' cf mem2reg normalize-loops thread-jumps whilify sccp)
for input in shader.mlir "$root/test/target/scf/runs.mlir"; do
  options=("$input" --pass-pipeline="builtin.module(structurize$passes)"
    --mlir-print-debuginfo --mlir-print-local-scope)
  env -i "$5" --load-pass-plugin="$plugin" --load-dialect-plugin="$plugin" "${options[@]}" \
    >by-plugin.mlir
  "$tree/bin/spirv-structurize-opt" "${options[@]}" 2>/dev/null | cmp - by-plugin.mlir
done
grep -q scf.for by-plugin.mlir

cmake -S "$root/test/system/package/consumer" -B consumer -G Ninja --log-level=WARNING \
  -DCMAKE_PREFIX_PATH="$tree" -DSHADER="$shader" -DC_CLIENT="$root/test/api/CApiTest.c" \
  -DGRAPH_CLIENT="$root/graph/example.c"
cmake --build consumer
cmp consumer/shaders/out.spv direct.spv
consumer/uses-library
consumer/uses-passes
consumer/uses-graph <"$root/graph/gotos.txt" | grep -c 'for (;;)'

# The example dialect is lifted to its own ops, and then takes 27 to 1 in 111 steps.
if [[ $1 == archive ]]; then
  cmake -S "$root/examples/dialect" -B tiny -G Ninja --log-level=WARNING -DCMAKE_PREFIX_PATH="$tree" \
    -DCMAKE_UNITY_BUILD=ON
  cmake --build tiny
  tiny/tiny-opt "$root/examples/dialect/collatz.mlir" --lift-to-tiny -o tiny.mlir
  for op in if loop unreachable; do grep -c "tiny.$op" tiny.mlir; done
  if grep -w cf tiny.mlir; then echo "the branches above are left" && exit 1; fi
  tiny/tiny-opt tiny.mlir --lower-tiny | "$5" --convert-scf-to-cf --convert-to-llvm |
    "${5%/*}/mlir-runner" --entry-point-result=i32 | grep -x 111
fi

PKG_CONFIG_PATH=$(dirname "$library")/pkgconfig pkg-config --cflags --libs spirv-structurize |
  xargs "$CC" -o by-pkg-config "$root/test/api/CApiTest.c"
LD_LIBRARY_PATH=$(dirname "$library") ./by-pkg-config
PKG_CONFIG_PATH=$(dirname "$library")/pkgconfig pkg-config --cflags --libs spirv-structurize-graph |
  xargs "$CC" -o by-pkg-config "$root/graph/example.c"
LD_LIBRARY_PATH=$(dirname "$library") ./by-pkg-config <"$root/graph/gotos.txt" | grep -c 'for (;;)'
