#!/usr/bin/env bash
# LAMMPS and mpi4py come back from Heph and CTF whole, and from OTF2 with their messages.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"
need_lammps_and_mpi4py
need_feature babeltrace otf2

# traced NAME COMMAND...
traced() {
    enter_directory "$1"
    mkdir t
    (cd t && run_traced 2 "${@:2}" >/dev/null)
    round_trip t heph
    round_trip t ctf
    dumpi convert --to otf2 t -o otf2
    import otf2
    expect_match "$(edges back)" '^0>1:[1-9]'
    expect_equal "$(edges back)" "$(edges t)"
}

traced lammps lmp -in "$LAMMPS_MELT" -log none
traced mpi4py /usr/bin/python3 "$TEST_DIR/../workloads/ring.py"

# Lists too long for one Heph attribute.
enter_directory long
run_traced 1 /usr/bin/python3 -c 'from mpi4py import MPI; MPI.INT.Create_indexed([1] * 70000, list(range(70000)))'
for format in heph ctf; do
    round_trip ./*.meta $format
    expect_equal "$(query_calls back '.args.array_of_displacements | add' --calls Type_indexed)" $((69999 * 35000))
done
