#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/common.sh

need peers
build_preset test ifc_command ifc_python bench_browser_native
export OPENBLAS_NUM_THREADS=1 PYTHONPATH=benchmarks/peers:benchmarks/gauntlet:build/python
for script in bands sobol growth categories targets busy python_speed; do
  "$IFC_PYTHON" "benchmarks/decisions/$script.py" "$@"
done
