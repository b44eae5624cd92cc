#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/common.sh

need peers
build_preset default ifc_command
OPENBLAS_NUM_THREADS=1 PYTHONPATH=benchmarks/peers "$IFC_PYTHON" benchmarks/scale/scale.py "$@"
