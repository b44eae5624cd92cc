#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/common.sh

need format
need_node
sources '*.cpp' '*.hpp' | xargs clang-format -i
run_ruff format
npm run --silent format
