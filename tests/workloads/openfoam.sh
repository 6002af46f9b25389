#!/usr/bin/env bash
# OpenFOAM makes all its calls from one layer of wrappers, so only their paths tell them apart.
source "$(dirname "$0")/workload.sh"
# shellcheck source=openfoam_case.sh
source "$TEST_DIR/openfoam_case.sh"

need_command simpleFoam
need_feature libdw
[[ -e $OPENFOAM_EXAMPLE ]] || skip "OpenFOAM's examples are not installed"

enter_directory case
make_openfoam_case 30

results() {
    "$1" 2 simpleFoam -parallel -case "$TEST_SCRATCH/case" | grep 'Solving for'
}

expect_usual_results
expect_equal "$(grep -c '^GAMG' results.txt)" 30 "solutions for the pressure"
expect_true_paths

# shellcheck disable=SC2016 # a jq variable
share=$(dumpi stats --by path --format json . | jq '.by_path | map(select(.call == "MPI_Allreduce")) as $all
    | [$all[] | select(any(.frames[]; . == "Foam::GAMGSolver::solveCoarsestLevel")).count]
    | 100 * add / ($all | map(.count) | add) | floor')
expect_between "$share" 51 75 "percent of the allreduces that the coarsest level makes"
expect_contains "$(dumpi stats --by path .)" "GAMGSolver::solveCoarsestLevel"
