#!/usr/bin/env bash
# Builds and runs examples/cpp outside the checkout: against an installed copy of build/, and
# through FetchContent from this repository's last commit. That one is unoptimised, with assertions.
set -euo pipefail
cd "$(dirname "$0")/.."

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -R examples/cpp "$work/example"

configure() {
  cmake -S "$work/example" -B "$work/$1" -G Ninja --log-level=WARNING "${@:2}" >/dev/null
}

build_and_run() {
  cmake --build "$work/$1" --target surrogate
  (cd "$work/$1" && ./surrogate)
}

cmake --install build --prefix "$work/staged" >/dev/null
mv "$work/staged" "$work/prefix" # An installed copy must survive being moved.
configure installed -DCMAKE_PREFIX_PATH="$work/prefix"
build_and_run installed
"$work/prefix/bin/ifc" info "$work/installed/model.safetensors" >/dev/null

configure fetched -DIFC_GIT_URL="file://$PWD" -DIFC_GIT_TAG="$(git rev-parse HEAD)" \
  -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0
build_and_run fetched
