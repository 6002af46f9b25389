#!/usr/bin/env bash
# A program's own control of its trace, and what the footer says of the calls that were left out.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

echo "MPI_Default success" >dumpi.conf
run_untraced 1 mpi_control
expect_file chosen/run-*-0000.bin
expect_records chosen
expect_equal "$(query_info chosen '.traces[0].keyvals')" '{"early":"yes","mesh":"fine","solver":"cg"}'
expect_equal "$(query_info chosen '[.calls["MPI_" + ("Iprobe", "Request_get_status", "Test", "Testany", "Testall", "Testsome")]]
    | unique')" '[{"made":51,"recorded":1}]'
expect_equal "$(query_info chosen '[.calls.MPI_Barrier, .calls.MPI_Get_library_version]')" \
    '[{"made":5,"recorded":3},{"made":1,"recorded":0}]'
expect_contains "$(dumpi2ascii -F chosen/*.bin)" "MPI_Testany called 51 times and ignored 50 times"
expect_equal "$(matching -c hunter chosen/*.bin)" 0 "text that follows the levels 2 and 3"

enter_directory classic_levels
echo "MPI_Default success" >dumpi.conf
DUMPI_PCONTROL_ANNOTATIONS=enable run_untraced 1 mpi_control
expect_records chosen

enter_directory paused_setup
DUMPI_STATUSES=success run_traced 2 mpi_paused_setup
expect_contains "$(dumpi check --strict .)" "matched: 5 messages"
expect_contains "$(dumpi matrix --format csv . 2>/dev/null)" $'\n0,1,3,60,' "three messages of five integers"
expect_equal "$(query_trace . 'map([.args.flag, .args.status.tag, .args.array_of_statuses])' --ranks 0 --calls 'Test*')" \
    "[[0,null,null],[0,null,null],[1,8,null]]"
expect_equal "$(dumpi2ascii ./*-0000.bin | sed -n '/^MPI_Testall entering/,$ s/^MPI_Status *//p' | cut -d , -f 1 | xargs)" \
    "statuses[1]=<IGNORED> status=<IGNORED> status=[{bytes=4" "what sst-dumpi's readers see"
