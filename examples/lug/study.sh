#!/usr/bin/env bash
# The study of docs/tutorial-3d.md, in the current folder: study.sh NAME PLAN_OPTION...
# It needs ifc on the path, and makes or resumes NAME.csv and NAME.safetensors.
set -euo pipefail

name=$1
shift
[[ -f $name.csv ]] || ifc plan "$@" -o "$name.csv" \
  --ranges radius=4..9,position=25..45,thickness=6..12,pull=2000..8000,lift=-600..600
cat > "$name.json" <<JSON
{
  "runs": "$name.csv",
  "units": {"x": "mm", "spacing": "mm", "radius": "mm", "position": "mm", "thickness": "mm",
            "pull": "N", "lift": "N", "U": "mm", "stress": "MPa"},
  "titles": {"radius": "Hole radius", "position": "Hole position", "U": "Displacement",
             "stress_xx": "Axial stress"}
}
JSON
ifc run "$name.json" --result "fields/$name{run}.vtu" --jobs 2 -o "$name.safetensors" -- \
  "${IFC_PYTHON:-/usr/bin/python3}" "$(dirname "$0")/solve.py" '{result}' 'size={spacing}' \
  'radius={radius}' 'position={position}' 'thickness={thickness}' 'pull={pull}' 'lift={lift}'
