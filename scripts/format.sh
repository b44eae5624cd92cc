#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/common.sh

need lint wasm
need_ruff
need_node_modules
sources '*.cpp' '*.hpp' | xargs clang-format -i
ruff format --quiet
npm run --silent format
