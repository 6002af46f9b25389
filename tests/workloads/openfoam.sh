#!/usr/bin/env bash
# OpenFOAM makes all its calls from one layer of wrappers, so only their paths tell them apart.
source "$(dirname "$0")/workload.sh"

example=/usr/share/doc/openfoam-examples/examples/incompressible/simpleFoam/pitzDaily
need_command simpleFoam
need_feature libdw
[[ -e $example ]] || skip "OpenFOAM's examples are not installed"
export WM_PROJECT_DIR=/usr/share/openfoam

enter_directory case
cp -r "$example"/* .
gunzip -rq .
sed -i '/#includeFunc/d; s/^endTime .*/endTime 30;/' system/controlDict
cat >system/decomposeParDict <<'END'
FoamFile { version 2.0; format ascii; class dictionary; object decomposeParDict; }
method simple; numberOfSubdomains 2; simpleCoeffs { n (2 1 1); delta 0.001; }
END
blockMesh >/dev/null
decomposePar >/dev/null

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
