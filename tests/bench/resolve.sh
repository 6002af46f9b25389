#!/usr/bin/env bash
# Prints, as Markdown, how fast and in how much memory the resolved reader reads a generated halo exchange.
# TEST_BUILD_DIR=build bash tests/bench/resolve.sh ["X Y Z STEPS"]...
source "$(dirname "$0")/../support/test.sh"

(($#)) || set -- "4 2 2 45000" "4 2 2 450000" "8 10 5 200" "16 16 16 200"
ulimit -n 1024
echo "| Ranks | Million calls | Rank by rank | Merged | Matched | Matched, untimed |"
echo "| ---: | ---: | ---: | ---: | ---: | ---: |"
for shape; do
    read -r x y z steps <<<"$shape"
    halo_run t "$x" "$y" "$z" "$steps"
    for way in ranks merged matched untimed; do
        measure_process read_events $way . | jq --slurp --compact-output add
    done | jq --raw-output --slurp --arg ranks $((x * y * z)) '"| \($ranks) | \(.[0].calls / 1e5 | round / 10) | " +
        (map("\(.cpu_us * 1000 / .calls | round) ns, \(.peak_kib / 1024 | ceil) MiB") | join(" | ")) + " |"'
    rm t-*.bin
done
