#!/usr/bin/env bash
# Usage: repeat-threaded.sh PROGRAM...
# Runs their Catch2 cases tagged [threads] 200 times in a row, or $REPEATS times. Each run is a new
# process, since some races show only as a program starts.
set -euo pipefail

repeats=${REPEATS:-200}
found=0
for program in "$@"; do
  # Catch2's exit status here is the number of cases.
  if "$program" --list-tests '[threads]' >/dev/null; then continue; fi
  found=1
  for ((run = 1; run <= repeats; run++)); do
    if ! output=$("$program" '[threads]' 2>&1); then
      printf '%s\n%s failed on run %d\n' "$output" "$program" "$run"
      exit 1
    fi
  done
  echo "$program: $repeats runs in a row passed"
done
if ((!found)); then
  echo "No test in $* is tagged [threads]." >&2
  exit 1
fi
