#!/usr/bin/env bash
# Installs the Python package from a wheel and from this repository's last commit, and runs an
# example and the checks of what it needs on each.
set -euo pipefail
cd "$(dirname "$0")/.."

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp examples/python/calibrate.py "$work"

pip() {
  "$IFC_PYTHON" -m pip --quiet "$@" --no-build-isolation --no-deps
}

pip wheel --wheel-dir "$work" .
for source in "$work"/*.whl "git+file://$PWD"; do
  target=$(mktemp -d "$work/site.XXXX")
  pip install --target "$target" "$source"
  (cd "$work" && PYTHONPATH=$target "$IFC_PYTHON" calibrate.py)
  PYTHONPATH=$target "$IFC_PYTHON" -B -m unittest discover -s tests/python -p test_self_contained.py
done
