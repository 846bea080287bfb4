#!/usr/bin/env bash
# Fails unless a library exports exactly the functions that a header declares.
set -euo pipefail

exported=$(nm --dynamic --defined-only "$1" | awk '{ print $3 }' | sort)
declared=$(grep -E '^[a-z]' "$2" | grep -oE '\brhumb_[a-z_]+\(' | tr -d '(' | sort)
diff <(echo "$declared") <(echo "$exported")
