#!/usr/bin/env bash
# Plots what networks cost beside the published construction: the median of nine problems at each size.
# Usage: tests/benchmarks/network_cost.sh > docs/network-cost.svg
set -euo pipefail
# shellcheck source=.packaging/setup.sh
source "$(dirname "$0")/../../.packaging/setup.sh"

install_packages "${build_packages[@]}" gnuplot-nox jq
configure build
build build mallownet_program
PATH=$root/build:$PATH
cd "$(mktemp -d)"
trap 'rm -r "$PWD"' EXIT

# median_costs FAMILY ITEMS SIZE prints the items, our cost and the paper's.
median_costs() {
  mallownet generate "$1" --items "$2" --size "$3" --count 9 --answer-seconds 1e-9 -o "$1-$2" >/dev/null
  for problem in "$1-$2"/*.toml; do mallownet width "$problem" --effort 0.01 --json; done |
    jq --slurp --raw-output --arg items "$2" '
      def median(encoding): map(.encodings[encoding] | .table_entries + .junction_tree_cells) | sort | .[4];
      "\($items) \(median("auto")) \(median("paper"))"'
}

for family in pairs:4 subranking:5 click:8; do
  for items in 10 14 20 28 40 56 80; do median_costs "${family%:*}" "$items" "${family#*:}"; done >"${family%:*}.txt"
done

gnuplot <<'PLOT'
set terminal svg size 900,320 font "sans-serif,12" background "white"
set multiplot layout 1,3 margins 0.08,0.98,0.16,0.88 spacing 0.05
set logscale xy
set xrange [9:90]
set yrange [10:1e14]
set xtics (10, 20, 40, 80) nomirror
set ytics 100 nomirror
unset mytics
set format y "10^{%T}"
set border 3
set grid ytics linecolor "#dddddd" dashtype 1
set xlabel "items"
set ylabel "table entries + junction-tree cells"
set key top left Left reverse
array files = ["pairs.txt", "subranking.txt", "click.txt"]
array titles = ["4 random pairs", "A ranking of 5 items", "One item beats 8"]
do for [i = 1:3] {
  set title titles[i]
  plot files[i] using 1:3 with linespoints linewidth 2 pointtype 5 pointsize 0.5 linecolor "#d95f02" title "published", \
       files[i] using 1:2 with linespoints linewidth 2 pointtype 7 pointsize 0.5 linecolor "#1f6fb2" title "mallownet"
  unset ylabel
  unset key
}
unset multiplot
PLOT
