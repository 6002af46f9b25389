#!/usr/bin/env bash
# applications.sh REPEATS [PEER=PREFIX...]: whole runs of Debian's applications under each tracer, as a line of JSON a
# run. BENCH_APPLICATIONS chooses among them, and BENCH_INPUTS names a directory to use in place of inputs/.
source "$(dirname "$0")/tracers.sh"
# shellcheck source=../workloads/openfoam_case.sh
source "$TEST_DIR/../workloads/openfoam_case.sh"

need_open_mpi
choose_tracers again floor profile sampled polls_all "${@:2}"

INPUTS=${BENCH_INPUTS:-$TEST_DIR/inputs}
cores=$(local_cores)
XDLU=(/usr/lib/*/scalapack/openmpi-tests/xdlu)
export NWCHEM_BASIS_LIBRARY=/usr/share/nwchem/libraries/

declare -A commands=(
    [hpcc]=hpcc
    [lammps]="lmp -in $LAMMPS_MELT -log none"
    [small_lammps]="lmp -in in.small -log none"
    [scalapack]=${XDLU[0]}
    [openfoam]="simpleFoam -parallel"
    [gromacs]="gmx_mpi mdrun -s md.tpr -ntomp 1 -dlb no -notunepme -pin off"
    [espresso]="pw.x -in si.in"
    [nwchem]="nwchem.openmpi w.nw"
    [mpi4py]="/usr/bin/python3 $TEST_DIR/inputs/steps.py"
)
read -ra wanted <<<"${BENCH_APPLICATIONS:-hpcc lammps small_lammps scalapack openfoam gromacs espresso nwchem mpi4py}"

# prepare ROW: writes its inputs to this directory.
prepare() {
    case $1 in
    hpcc) sed 's/^400$/2000/; 11s/^2$/1/' "$TEST_SOURCE_DIR/tests/workloads/hpccinf.txt" >hpccinf.txt ;;
    # So few atoms that the ranks mostly communicate.
    small_lammps) sed '/^region/s/10/3/g; s/^run.*/run 50000/; s/^thermo.*/thermo 0/' "$LAMMPS_MELT" >in.small ;;
    scalapack) cp "${XDLU[0]%/*}/LU.dat" . ;;
    openfoam) make_openfoam_case 60 ;;
    gromacs)
        cat "$INPUTS/topol.top" >topol.top &&
            gmx solvate -cs spc216 -box 4 4 4 -o water.gro -p topol.top &&
            gmx grompp -f "$INPUTS/md.mdp" -c water.gro -p topol.top -o md.tpr -maxwarn 2
        ;;
    espresso) cp "$INPUTS/si.in" . ;;
    nwchem) cp "$INPUTS/w.nw" . ;;
    esac
}

# start ROW: under `prefix`.
start() {
    local command ranks=2 yields=0 binding=core
    read -ra command <<<"${commands[$1]}"
    [[ $1 != scalapack ]] || ranks=4
    ((ranks <= cores)) || yields=1 binding=none
    OMPI_MCA_mpi_yield_when_idle=$yields OMPI_MCA_hwloc_base_binding_policy=$binding allowing "$ANY_STATUS" \
        run_untraced $ranks "${prefix[@]}" "${command[@]}" >../output 2>../errors
}

# The floor has nearly all calls of HPCC and LAMMPS, and only HPCC polls much. Unwinding at each poll would take minutes.
applies() {
    case $2 in
    floor) [[ $1 == @(hpcc|*lammps) ]] ;;
    polls_all) [[ $1 == hpcc ]] ;;
    *) ! unwinds "$2" ;;
    esac
}

bytes_of_tracers() {
    find . -type f -regextype posix-extended -regex '\./(dumpi-|scorep-|[^/]*_trace/|[^/]*\.mpiP$).*' -printf '%s\n' |
        jq --slurp 'add // 0'
}

measure() {
    local started ns
    cp -r "../inputs-$1/." .
    choose_prefix "$2"
    started=$(date +%s%N)
    if start "$1"; then
        ns=$(($(date +%s%N) - started))
        echo "{\"row\":\"$1\",\"tracer\":\"$2\",\"repeat\":$3,\"ns\":$ns,\"bytes\":$(bytes_of_tracers)}"
    else
        report_failure "$@"
    fi
}

# A first run, which is not measured, shows that the application works and brings its files into memory.
rows=()
for row in "${wanted[@]}"; do
    [[ -v commands[$row] ]] || fail "there is no application '$row'"
    enter_directory "inputs-$row"
    choose_prefix none
    if prepare "$row" &>../errors && enter_directory "trial-$row" && cp -r "../inputs-$row/." . && start "$row"; then
        rows+=("$row")
    else
        echo "Left out $row: $(grep -m 1 '[a-z]' ../errors)" >&2
    fi
done

take_turns "$1" "${rows[@]}"
