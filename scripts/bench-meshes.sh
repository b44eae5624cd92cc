#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/common.sh

need peers solvers
build_package
build_preset bench ifc_command bench_read_mesh
export OPENBLAS_NUM_THREADS=1 PYTHONPATH=benchmarks/peers
"$IFC_PYTHON" benchmarks/meshes/remeshed.py "$@"
"$IFC_PYTHON" benchmarks/meshes/changing.py "$@"
"$IFC_PYTHON" benchmarks/meshes/large.py "$@"
