#!/usr/bin/env bash
# run.sh archive|clone BUILD CC CXX: installs the project from the built archive or
# from a clone, moves the tree, and builds an outside project against it.
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
build=$2
export CC=$3 CXX=$4
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

if [[ $1 == archive ]]; then
  cpack --config "$build/CPackConfig.cmake" -B packages >cpack.log
  dpkg-deb --contents packages/*.deb | grep -c usr/bin/spirv-structurize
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
if ldd "$tree"/bin/* "$library" | grep -F -e "$root" -e 'not found'; then
  echo "the tree needs the files above" && exit 1
fi
if nm -DC --defined-only "$library" | grep -Ev ' (spvs_|spirv_structurize::)'; then
  echo "the library exports the symbols above" && exit 1
fi

cmake -S "$root/test/package/consumer" -B consumer -G Ninja --log-level=WARNING \
  -DCMAKE_PREFIX_PATH="$tree" -DSHADER="$shader" -DC_CLIENT="$root/test/api/CApiTest.c"
cmake --build consumer
cmp consumer/shaders/out.spv direct.spv
consumer/uses-library
consumer/uses-passes

PKG_CONFIG_PATH=$(dirname "$library")/pkgconfig pkg-config --cflags --libs spirv-structurize |
  xargs "$CC" -o by-pkg-config "$root/test/api/CApiTest.c"
LD_LIBRARY_PATH=$(dirname "$library") ./by-pkg-config
