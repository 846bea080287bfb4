#!/usr/bin/env bash
# Runs each fuzz target whose name matches a pattern, one after another, for a time such as 10m.
# An input that fails is saved under its package's testdata/fuzz, where `go test` finds it from then on.
set -euo pipefail
duration=$1 pattern=$2
cd "$(dirname "$0")/.."

# Shrinking is kept short: it applies to every new input too, and would take most of the time.
status=0
while IFS=: read -r file target; do
  go test "./$(dirname "$file")" -run '^$' -fuzz "^${target#func }\$" -fuzztime "$duration" -fuzzminimizetime 10x || status=1
done < <(grep -roE --include='*_test.go' --exclude-dir=.cache '^func Fuzz\w+' . | grep -E "$pattern" | sort)
exit $status
