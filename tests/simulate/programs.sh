#!/usr/bin/env bash
# Random MPI programs, with every constructor of communicators, flatten and replay with nothing left out.
# Usage: programs.sh [STEPS [SEED]...]
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"
need_open_mpi

seeds=("${@:2}")
((${#seeds[@]})) || seeds=(3)
for seed in "${seeds[@]}"; do
    enter_directory "seed-$seed"
    mkdir t
    (cd t && run_traced $((4 + seed % 3)) random_program "$seed" "${1:-200}")
    judge --collectives keep
    expect_equal "$errors" "" "seed $seed, with whole collectives"
    judge
    expect_equal "$errors" "" "seed $seed"
    expect_replay_delivers "$(found total 1)" "$(found total 2)"
    ! have_feature simgrid || expect_equal "$(jq .point_to_point.messages <<<"$output")" "$(cat t/truth.* | grep -c ' > ')" "seed $seed"
done
