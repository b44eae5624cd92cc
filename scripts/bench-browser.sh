#!/usr/bin/env bash
# Rewrites the tables of docs/javascript.md: Chromium beside TensorFlow.js and native code.
# Then that of docs/embedding.md: drawing beside Plotly.js; and those of docs/alignment.md
# and docs/transients.md.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/common.sh

{
  need chromium
  build_package
  build_preset bench bench_browser_native
  npm ci --prefix benchmarks/browser --no-audit --no-fund --loglevel=error
} >&2
node benchmarks/browser/run.mjs
node benchmarks/browser/drawing.mjs
node benchmarks/browser/alignment.mjs
node benchmarks/browser/series.mjs
