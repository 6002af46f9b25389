#!/usr/bin/env bash
# Traces that a release wrote open, whole, in every later one. The files beside this script never change; a new
# format version adds a folder. Each holds a run of program.c, finished, packed and killed.
source "$(dirname "$0")/../support/test.sh"

# What program.c does on rank 0, apart from times.
cat >expected <<'END'
MPI_Init_thread
MPI_Comm_rank 0
MPI_Comm_split_type
MPI_Type_contiguous 1000000000
MPI_Type_commit
MPI_Type_size_x 8000000000
MPI_Comm_create_keyval
MPI_Comm_set_attr
MPI_Comm_size 2
MPI_Comm_delete_attr
MPI_Comm_set_errhandler
MPI_Send MPI_ERR_RANK
MPI_Irecv 3
MPI_Send 3
MPI_Wait {"source":1,"tag":7,"bytes":12}
MPI_Iallreduce 3
MPI_Wait {"source":"MPI_ANY_SOURCE","tag":"MPI_ANY_TAG","bytes":0}
END

# expect_calls TRACE LAST
expect_calls() {
    query_calls "$1" '[.call, (.error // .args.status // .args.count // .args.rank // .args.size | values | tostring)]
        | join(" ")' --ranks 0 2>/dev/null >actual
    expect_same_files actual <(cat expected && echo "$2")
    expect_equal "$(query_calls "$1" .depth --ranks 0 --calls MPI_Comm_size 2>/dev/null)" 1
    # Only the call in the callback has more than main: its own function, and three of Open MPI's.
    [[ $version == */v1/ ]] ||
        expect_equal "$(query_trace "$1" 'map(.path | length) | add' --ranks 0 --paths 2>/dev/null)" $((18 + 4)) "frames"
}

for version in "$TEST_DIR"/v*/; do
    dumpi check --strict "$version/finished" >/dev/null
    expect_calls "$version/finished" MPI_Finalize
    ! have_feature zstd || expect_calls "$version/packed" MPI_Finalize
    [[ $version == */v1/ ]] || expect_equal "$(query_calls "$version/finished" '[.path[0, -1] | .function, .line]' \
        --ranks 0 --calls MPI_Comm_size --paths)" '["ask_size",8,"main",24]' "kept names"
    # A .live file holds memory as it lay.
    [[ $(uname -m) == x86_64 ]] || { leave_out "the stored .live files are from x86-64" && continue; }
    expect_calls "$version/killed" "MPI_Recv 5"
    rm -rf recovered && cp -r "$version/killed" recovered && chmod -R u+w recovered
    dumpi recover recovered >/dev/null
    expect_calls recovered "MPI_Recv 5"
done
