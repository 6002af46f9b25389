#!/usr/bin/env bash
# The program's calls are recorded whenever it makes them, and MPI's calls to itself are not.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

# nested_calls RANK: a '>' for each call that it is nested in.
nested_calls() {
    query_trace . 'map(">" * (.depth // 0) + .call[4:]) | join(" ")' --ranks "$1"
}

expected="Initialized Init File_open File_write_ordered File_close"
expected+=" Comm_create_keyval Comm_set_attr Comm_create_errhandler Comm_set_errhandler"
expected+=" >>Comm_test_inter >Comm_dup Send Op_create >Type_size Reduce_local"
expected+=" Wtick >Barrier Finalize Initialized Finalized Get_version"

# Open MPI's own file layer would not call its public functions.
OMPI_MCA_io=^ompio run_traced 2 mpi_life_cycle "two words"
expect_sound .
expect_equal "$(nested_calls 0)" "$expected"
expect_equal "$(nested_calls 1)" "$expected"
expect_equal "$(query_trace . 'map(.args.flag)' --calls Initialized,Finalized --ranks 1)" "[0,1,1]"
expect_equal "$(query_calls . .args --calls Init --ranks 1)" '{"argc":2,"argv":["mpi_life_cycle","two words"]}'
expect_equal "$(query_info . '.traces | map([.state, .ending]) | unique')" '[["finished","finalize"]]'
expect_equal "$(echo ./*.live)" './*.live' "files left over"

enter_directory without_pmpi
DUMPI_PMPI=disable run_traced 1 mpi_life_cycle
expect_equal "$(nested_calls 0)" "${expected/ Wtick/}"

# What a tool in front of the tracer adds cannot be told from the program's own PMPI_ calls.
tool=$(test_library mpi_other_tool)
enter_directory tool_behind
expect_lines "$(run_preloaded "$TEST_TRACER:$tool" 2 mpi_barriers)" "the other tool saw 6 barriers"{,}
expect_equal "$(nested_calls 1)" "Init Barrier Barrier Barrier Finalize"
enter_directory tool_in_front
expect_lines "$(run_preloaded "$tool:$TEST_TRACER" 2 mpi_barriers)" "the other tool saw 6 barriers"{,}
expect_equal "$(nested_calls 1)" "Init Barrier Barrier Barrier Allreduce Finalize"
