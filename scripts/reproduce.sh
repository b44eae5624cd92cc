#!/usr/bin/env bash
# Usage: reproduce.sh [--publish] [OPTION...]; --help lists the options.
# Runs the paper's experiments, then draws the tables and figures from their results.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/common.sh

publish=false
options=()
for option in "$@"; do
  if [[ $option == --publish ]]; then publish=true; else options+=("$option"); fi
done

# The jobs of an array share one build folder, so they take turns to build.
mkdir -p build
(
  if command -v flock >/dev/null; then flock 9; fi
  need peers figures
  build_preset bench ifc_reproduce >&2
) 9>build/reproduce.lock

commit=$(git describe --always --abbrev=10 2>/dev/null || echo unknown)
if [[ -n $(git status --porcelain -- core native benchmarks/accuracy/{baselines,reproduce} 2>/dev/null) ]]; then
  commit+=-modified
fi
status=0
printed=$(build/bin/ifc_reproduce --commit "$commit" ${options[@]+"${options[@]}"}) || status=$?
if [[ $printed != */results.json ]]; then
  if [[ -n $printed ]]; then echo "$printed"; fi
  exit $status
fi

report=benchmarks/accuracy/report/report.py
if [[ " $* " == *" --shard"* ]]; then
  echo "When every shard has ended, run this without --shard for the tables and figures." >&2
elif $publish; then
  "$IFC_PYTHON" $report "$printed" --publish
else
  "$IFC_PYTHON" $report "$printed"
fi
exit $status
