#!/usr/bin/env bash
# Remakes the 3D part that the demo shows, from the second tutorial's study.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/common.sh

need peers solvers
build_preset default ifc_command
[[ -f build/lug/runs.csv ]] || "$IFC_PYTHON" examples/lug/solve.py build/lug
build/bin/ifc train build/lug/runs.csv -o build/lug/lug.safetensors
build/bin/ifc pack build/lug/lug.safetensors --channels stress_xx,U_magnitude --tolerance 0.3 \
  -o web/demo/lug.safetensors
