# shellcheck shell=bash
# OpenFOAM's example pitzDaily, for the test and the benchmark.

OPENFOAM_EXAMPLE=/usr/share/doc/openfoam-examples/examples/incompressible/simpleFoam/pitzDaily
export WM_PROJECT_DIR=/usr/share/openfoam

# make_openfoam_case STEPS: in this directory, for two ranks.
make_openfoam_case() {
    cp -r "$OPENFOAM_EXAMPLE"/* . || return
    gunzip -rq .
    sed -i "/#includeFunc/d; s/^endTime .*/endTime $1;/" system/controlDict
    cat >system/decomposeParDict <<'END'
FoamFile { version 2.0; format ascii; class dictionary; object decomposeParDict; }
method simple; numberOfSubdomains 2; simpleCoeffs { n (2 1 1); delta 0.001; }
END
    blockMesh >/dev/null && decomposePar >/dev/null
}
