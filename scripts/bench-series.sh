#!/usr/bin/env bash
# Rewrites the tables of docs/transients.md. The large studies need 14 GB of temporary disk.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/common.sh

need peers
build_preset bench ifc_command bench_read_series
export OPENBLAS_NUM_THREADS=1 PYTHONPATH=benchmarks/peers
"$IFC_PYTHON" benchmarks/series/accuracy.py "$@"
"$IFC_PYTHON" benchmarks/series/large.py "$@"
