#!/usr/bin/env bash
# Runs clang-tidy once for each target, over its unity file, so that headers are parsed only once.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/common.sh

configure_preset tidy
jobs=build-tidy/jobs.txt
sed -n 's/^ *"file": "\(.*\)",\{0,1\}$/-p build-tidy "\1"/p' build-tidy/compile_commands.json |
  grep -v report_template | sort -u >"$jobs" # That one is generated data.

# The native build has no target for these.
sources 'wasm/*.cpp' 'examples/*.cpp' |
  while read -r file; do echo "#include \"$PWD/$file\""; done >build-tidy/others.cpp
echo "build-tidy/others.cpp -- -std=c++20 '-I$PWD/core' '-I$PWD/core/include'" \
  "-isystem build-tidy/third_party" >>"$jobs"

xargs -L 1 -P "$JOBS" clang-tidy --quiet <"$jobs" 2>&1 |
  { grep --line-buffered -v 'warnings\? generated' || true; }
