#!/usr/bin/env bash
# Remakes the 3D part that the demo shows, from the second tutorial's study.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/common.sh

need peers solvers
build_preset default ifc_command
root=$PWD
export PATH=$root/build/bin:$PATH
mkdir -p build/lug
cd build/lug
bash "$root/examples/lug/study.sh" runs --spacing 10,7,5 --runs 40,14,5
ifc pack runs.safetensors --channels stress_xx,U_magnitude --tolerance 0.3 \
  -o "$root/web/demo/lug.safetensors"
