#!/usr/bin/env bash
# LAMMPS and mpi4py, on four ranks.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"
need_lammps_and_mpi4py

# traced NAME COMMAND...
traced() {
    enter_directory "$1"
    mkdir t
    (cd t && run_traced 4 "${@:2}" >/dev/null)
}

# The sends' own arguments tell the traffic. Both programs send only these types.
sent() {
    query_trace t 'map(.args | (.count // .sendcount) * {MPI_BYTE: 1, MPI_INT: 4, MPI_DOUBLE: 8}[.datatype // .sendtype])
        | "\(length) \(add)"' --calls MPI_Send,MPI_Isend,MPI_Sendrecv
}

traced lammps lmp -in "$LAMMPS_MELT" -log none
read -r messages bytes <<<"$(sent)"
expect_between "$messages" 8000 9000 "messages"
expect_exports 4 "$(count_calls t)" "$messages" "$bytes"

traced mpi4py /usr/bin/python3 "$TEST_DIR/../workloads/ring.py"
read -r messages bytes <<<"$(sent)"
expect_exports 4 "$(count_calls t)" $((4 * 26)) "$bytes"
export_as heph --restricted
convert_heph $((4 + $(count_calls t)))
