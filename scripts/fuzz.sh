#!/usr/bin/env bash
# Usage: fuzz.sh [SECONDS [PARSER...]]
# Fuzzes the parsers side by side, under the address and undefined-behaviour sanitizers.
# The corpora, the logs and any failing input stay in build-fuzz/runs.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/common.sh

seconds=${1:-600}
shift || true
(($# > 0)) || set -- npy table manifest run_table vtk_xml vtk_legacy series export arguments model quantity matlab_name

build_preset fuzz "${@/#/fuzz_}"

# Prints the parser's row of the table.
fuzz() {
  local folder=build-fuzz/runs/$1 result=clean cpu TIMEFORMAT=%0U+%0S
  mkdir -p "$folder/corpus"
  cpu=$({ time "build-fuzz/bin/fuzz_$1" -max_total_time="$seconds" -timeout=120 \
    -malloc_limit_mb=512 -print_final_stats=1 -artifact_prefix="$folder/" "$folder/corpus" \
    >"$folder/log" 2>&1; } 2>&1) || result="FAILED: see $folder/log"
  echo "| $1 | $(awk '/number_of_executed_units/ {print $2}' "$folder/log") | $((cpu)) | $result |"
  [[ $result == clean ]]
}

printf '\n| Parser | Executions | CPU seconds | After %s s |\n|---|---:|---:|---|\n' "$seconds"
jobs=()
for parser in "$@"; do
  fuzz "$parser" &
  jobs+=($!)
done
failed=0
for job in "${jobs[@]}"; do wait "$job" || failed=1; done
exit "$failed"
