#!/usr/bin/env bash
# One rank's buffers serve the next, so a command does not fault fresh pages in for every rank.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

need_no_sanitizer "page faults"
mkdir few many
halo_run few/t 2 2 4 100 killed
halo_run many/t 4 4 5 100 killed

# faults RUN ARGUMENT...
faults() {
    rm -rf run out
    cp -a "$1" run
    measure_process dumpi "${@:2}" run 2>messages | tail -n 1 | jq .faults
}

# A rank's buffers have hundreds of pages, and what stays of a rank has a few.
for jobs in 1 2; do
    for command in info stats recover "convert --to ctf -o out/t"; do
        read -ra words <<<"$command --jobs $jobs"
        few=$(faults few "${words[@]}")
        many=$(faults many "${words[@]}")
        (((many - few) / 64 < 20)) || fail "'${words[*]}' has $few page faults for 16 ranks and $many for 80"
    done
done
