#!/usr/bin/env bash
# Builds and runs examples/cpp outside the checkout: against an installed copy of build/, and
# through FetchContent from this repository's last commit.
set -euo pipefail
cd "$(dirname "$0")/.."

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -R examples/cpp "$work/example"

consume() {
  local folder=$work/$1
  shift
  cmake -S "$work/example" -B "$folder" --log-level=WARNING "$@" >/dev/null
  cmake --build "$folder" --target surrogate
  (cd "$folder" && ./surrogate)
}

cmake --install build --prefix "$work/staged" >/dev/null
mv "$work/staged" "$work/prefix" # An installed copy must survive being moved.
consume installed -DCMAKE_PREFIX_PATH="$work/prefix"
"$work/prefix/bin/ifc" info "$work/installed/model.safetensors" >/dev/null

consume fetched -DIFC_GIT_URL="file://$PWD" -DIFC_GIT_TAG="$(git rev-parse HEAD)" \
  -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0
