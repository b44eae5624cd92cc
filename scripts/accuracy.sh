#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/common.sh

need peers figures
build_preset default ifc_command
export OPENBLAS_NUM_THREADS=1 PYTHONPATH=benchmarks/peers
for set in gauntlet held-back moving moving-held-back; do
  "$IFC_PYTHON" benchmarks/gauntlet/gauntlet.py --set "$set" "$@"
done
"$IFC_PYTHON" benchmarks/gauntlet/guesses.py "$@"
"$IFC_PYTHON" benchmarks/readme/method_picture.py
"$IFC_PYTHON" benchmarks/readme/shock_picture.py
"$IFC_PYTHON" benchmarks/families/accuracy.py "$@"
