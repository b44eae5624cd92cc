#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/common.sh

need peers
build_preset bench ifc_command bench_speed
export OPENBLAS_NUM_THREADS=1 PYTHONPATH=benchmarks/peers
"$IFC_PYTHON" benchmarks/speed/speed.py "$@"
"$IFC_PYTHON" benchmarks/gauntlet/alignment_speed.py "$@"
