#!/usr/bin/env bash
# Learns the heat equation's solution from runs at meshes 8 to 64, and tests it at 48, 64 and 128.
set -euo pipefail
cd "$(dirname "$0")/.."
PATH=$PWD/build/bin:$PATH
mkdir -p build/demo
cd build/demo

show() {
  printf '\n$ %s\n' "$*"
  "$@"
}

show ifc dataset heat -o heat --test-meshes 48,64,128 --force
show ifc train heat -o heat.safetensors
show ifc eval heat.safetensors heat/test.json
show ifc report heat.safetensors heat/test.json -o report.html
