#!/usr/bin/env bash
# Call sites and the program's own functions, in a position-independent program and its library.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

need_feature libdw

run_traced 1 mpi_sites
expect_sound .
expect_lines "$(query_calls . '[.call, (.site | .function, (.file, .module | split("/")[-1]), .line | tostring)] | join(" ")' \
    --calls Init,Barrier,Ibarrier,Wait,Finalize)" \
    "MPI_Init main sites.c mpi_sites $(line_of MPI_Init sites.c)" \
    "MPI_Barrier inner sites.c mpi_sites $(line_of MPI_Barrier sites.c)" \
    "MPI_Ibarrier in_library sites_library.c libmpi_sites_library.so $(line_of MPI_Ibarrier sites_library.c)" \
    "MPI_Wait in_library sites_library.c libmpi_sites_library.so $(line_of MPI_Wait sites_library.c)" \
    "MPI_Finalize main sites.c mpi_sites $(line_of MPI_Finalize sites.c)"
expect_contains "$(dumpi dump --calls Barrier .)" " at inner (sites.c:$(line_of MPI_Barrier sites.c))"

outline() {
    query_trace . 'map(if .name | not then .call elif .call | endswith("enter") then .name + "{" else "}" + .name end)
        | join(" ")'
}
expect_equal "$(outline)" \
    "main{ MPI_Init outer{ inner{ MPI_Barrier }inner in_library{ MPI_Ibarrier MPI_Wait }in_library }outer MPI_Finalize }main"

enter_directory without
DUMPI_CALLSITES=disable DUMPI_TRACING=disable run_traced 1 mpi_sites
expect_equal "$(outline)" "MPI_Init MPI_Barrier MPI_Ibarrier MPI_Wait MPI_Finalize"
expect_equal "$(query_trace . 'map(.site) | unique')" "[null]"
