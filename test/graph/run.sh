#!/usr/bin/env bash
# run.sh native|windows TEST: builds the graph library from a tree that holds only its files.
# "native" is a static library built by g++. "windows" is a DLL built by MinGW and run under
# Wine. TEST is graph-api-test from the main build, which prints a digest of its results. The
# separate build must pass the same test and print the same digest. Exit status 77 is a skip.
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
digest=$("$2")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$root"
cp -r --parents graph source/engine cmake/Version.cmake \
  include/spirv-structurize/graph.h test/graph "$scratch"
cd "$scratch"

build() {
  cmake -S test/graph -B build -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=Release \
    -DCMAKE_CXX_FLAGS="-Wall -Wextra -Wno-missing-field-initializers -Werror" "$@"
  cmake --build build >build.log || { cat build.log && exit 1; }
}

if [[ $1 == native ]]; then
  CC=gcc CXX=g++ build -DSTRUCTURIZE_GRAPH_INSTALL=ON
  build/graph-api-test | diff - <(echo "$digest")
  cmake --install build --prefix "$scratch/installed" >install.log
  PKG_CONFIG_PATH=$(dirname "$(find installed -name '*.pc')") \
    pkg-config --cflags --libs spirv-structurize-graph | xargs gcc -o example graph/example.c
  test/graph/gotos.py ./example gcc 3
  exit
fi

target=x86_64-w64-mingw32
command -v $target-g++-posix >/dev/null || exit 77
build -DCMAKE_SYSTEM_NAME=Windows -DBUILD_SHARED_LIBS=ON \
  -DCMAKE_C_COMPILER=$target-gcc-posix -DCMAKE_CXX_COMPILER=$target-g++-posix
$target-strip -o stripped.dll "$(find build -name '*spirv-structurize-graph.dll')"
# The library has to stay small enough to embed.
(($(stat -c %s stripped.dll) < 300000))
command -v wine >/dev/null || exit 77
for runtime in libstdc++-6 libgcc_s_seh-1 libwinpthread-1; do
  cp "$($target-g++-posix -print-file-name=$runtime.dll)" build
done
# Mono and Gecko are disabled, because Wine would offer to download them.
export WINEPREFIX=$scratch/wine WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml="
trap 'wineserver -k -w; rm -rf "$scratch"' EXIT
wine build/graph-api-test.exe | diff --strip-trailing-cr - <(echo "$digest")
