#!/bin/sh
# Compiles the core to the modules in build-wasm/bin.
# Set IFC_WASM_DIR to a folder that already holds them, and nothing is compiled.
set -eu
cd "$(dirname "$0")/.."
[ -z "${IFC_WASM_DIR:-}" ] || exit 0

needs() {
  cat >&2 <<TEXT

ifc-surrogate compiles its WebAssembly from C++ when it is built from source, and $1.
It needs Emscripten 3.1.6 or later, CMake, Ninja, and the headers of Eigen, xtensor,
nlohmann_json, RapidXml and PEGTL. On Debian or Ubuntu:

  sudo apt-get install emscripten cmake ninja-build libeigen3-dev libxtensor-dev \\
    nlohmann-json3-dev librapidxml-dev tao-pegtl-dev

A tarball made by "npm pack" on a machine that has them installs without any.
TEXT
  exit 1
}

missing=
for program in emcmake cmake ninja; do
  command -v "$program" >/dev/null || missing="$missing $program"
done
[ -z "$missing" ] || needs "these programs are missing:$missing"

# Debian's Emscripten looks for its own Node modules here.
export NODE_PATH="${NODE_PATH:+$NODE_PATH:}/usr/share/nodejs"
# Lets ccache serve any clone of these sources.
export CCACHE_BASEDIR="$PWD"

if [ ! -f build-wasm/build.ninja ]; then
  emcmake cmake -S . -B build-wasm -G Ninja -DCMAKE_BUILD_TYPE=Release \
    -DCMAKE_CXX_FLAGS="-msimd128 -mbulk-memory -fwasm-exceptions" \
    -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 \
    -DCMAKE_CXX_COMPILER_LAUNCHER="$(command -v ccache || true)" ||
    needs "CMake could not set that up (see above)"
fi
cmake --build build-wasm "$@"
