#!/usr/bin/env bash
# Counts the problems of a fresh suite that each outside solver finishes in 10 s, from our networks and from those of the
# published construction. Usage: tests/benchmarks/solvers.sh [ENGINE]...    MALLOWNET_SEED repeats a run.
set -euo pipefail
# shellcheck source=.packaging/setup.sh
source "$(dirname "$0")/../../.packaging/setup.sh"

install_packages "${build_packages[@]}"
configure build
build build mallownet_program
PATH=$root/build:$PATH
cd "$(mktemp -d)"
trap 'rm -r "$PWD"' EXIT
ulimit -v 8000000 # A solver that runs out of memory then fails, and leaves the machine alone.

engines=("${@:-toulbar2}")
seed=${MALLOWNET_SEED:-$RANDOM}
echo "seed $seed"
for encoding in auto paper; do
  for shape in pairs:30:4 subranking:40:6 click:40:6 local:40:16 survey:14:14 topk:40:5; do
    IFS=: read -r family items size <<<"$shape"
    mallownet generate "$family" --items "$items" --size "$size" --count 2 --seed "$seed" --encoding "$encoding" \
      --answer-seconds 0.1 -o "$encoding" >/dev/null
  done
  # A timeout is a result here, so the exit status is of no interest.
  mallownet check "$encoding" "${engines[@]/#/--engine=}" --time-limit 10 -o "$encoding.csv" >/dev/null || true
  awk -F, -v encoding="$encoding" 'NR > 1 { ++asked[$2]; right[$2] += $4 == "agrees"; wrong[$2] += $4 == "differs" }
    END { for (e in asked) printf "%-6s %-9s %2d of %d finished, %d wrong\n", encoding, e, right[e], asked[e], wrong[e] }' "$encoding.csv"
done
