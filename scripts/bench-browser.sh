#!/usr/bin/env bash
# Rewrites the tables of docs/javascript.md: Chromium beside TensorFlow.js and native code.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/common.sh

{
  build_package
  build_preset test bench_browser_native
  npm ci --prefix benchmarks/browser --no-audit --no-fund --loglevel=error
} >&2
node benchmarks/browser/run.mjs
