# shellcheck shell=bash disable=SC2034
# The tests of this suite use an installation: the one in TEST_PREFIX, or else one that they make of the build.
source "$(dirname "${BASH_SOURCE[0]}")/../support/test.sh"

PROGRAMS=$TEST_SCRATCH/start
# A lone process of Open MPI then starts no daemon.
export OMPI_MCA_ess_singleton_isolated=1

install_build() {
    PREFIX=${TEST_PREFIX:-$TEST_SCRATCH/prefix}
    [[ ${TEST_PREFIX:-} ]] || cmake --install "$TEST_BUILD_DIR" --prefix "$PREFIX" >/dev/null
    PATH=$PREFIX/bin:$PATH
    LOADER=$PREFIX/lib/libdumpi.so
}

# use_mpi MPICC: sets MPICC, MPICXX, MPIFORT, MPIEXEC, MPI_BIN and MPI_LIBRARY.
use_mpi() {
    need_command "$1"
    MPICC=$(type -P "$1")
    [[ $MPICC != "$TEST_SCRATCH"/* ]] || MPICC=$(readlink "$MPICC") # see hide_installations
    # Debian's plain mpicc and mpiexec may belong to different MPIs.
    [[ $(readlink "$MPICC") != /etc/alternatives/* ]] || MPICC=$(readlink "$(readlink "$MPICC")")
    MPI_BIN=${MPICC%/*}
    local suffix=${MPICC##*/mpicc}
    MPICXX=$MPI_BIN/mpicxx$suffix MPIFORT=$MPI_BIN/mpifort$suffix MPIEXEC=$MPI_BIN/mpiexec${suffix%_abi}
    "$MPICC" "$TEST_DIR/sample.c" -pthread -o "$PROGRAMS/probe"
    MPI_LIBRARY=$(mpi_library_of "$PROGRAMS/probe")
}

# compile NAME COMPILER ARGUMENT...: into PROGRAMS.
compile() {
    "${@:2}" -pthread -o "$PROGRAMS/$1"
}

compile_host() {
    compile "${1:-host}" "$TEST_CC" -D_GNU_SOURCE "${@:2}" "$TEST_DIR/host.c" -ldl
}

# job COMMAND...: sets `output`, and `said` to dumpi's lines but those that sum up a trace. It must succeed.
job() {
    local status=0
    output=$(with_job_limits "$@" 2>"$TEST_SCRATCH/errors") || status=$?
    expect_equal "$status" 0 "status of '$*', which said '$(<"$TEST_SCRATCH/errors")'"
    said=$(matching -P '^dumpi: (?!traced )' "$TEST_SCRATCH/errors")
}

# tracer_used: of the trace in this directory.
tracer_used() {
    dumpi info --format json . | jq --raw-output '[.traces[].properties["tracer.mpi"]] | unique | join(" ")'
}

SAMPLE_CALLS=(Init_thread Get_library_version Comm_rank Comm_size Comm_get_attr Sendrecv File_open File_write_at
    File_close Allreduce Finalize)

# expect_sample_values: the trace in this directory has the arguments of sample.c on two ranks.
expect_sample_values() {
    dumpi check . >/dev/null
    expect_equal "$(query_trace . 'map(select(.call | test("Sendrecv")) | [.rank, .args.dest, .args.comm, .args.status])')" \
        '[[0,1,"MPI_COMM_WORLD",{"source":1,"tag":7,"bytes":4}],[1,0,"MPI_COMM_WORLD",{"source":0,"tag":7,"bytes":4}]]'
    expect_equal "$(query_trace . 'map(select(.call | test("File_write_at")) | [.args.offset, .args.count])')" '[[0,1],[4,1]]'
    expect_equal "$(query_trace . 'map(select(.call | test("Allreduce")) | [.thread, .args.op])')" '[[1,"MPI_SUM"],[1,"MPI_SUM"]]'
    expect_equal "$(od -An -td4 numbers | xargs)" "11 10" "the file"
}

expect_sample_calls() {
    expect_equal "$(call_names . 0) / $(call_names . 1)" "${SAMPLE_CALLS[*]/#/MPI_} / ${SAMPLE_CALLS[*]/#/MPI_}" "calls in $PWD"
}

# expect_as_untraced NAME COMMAND...: under `dumpi run`, a twin of sample.c prints what it does without.
expect_as_untraced() {
    enter_directory "$1"
    job "$MPIEXEC" -n 2 "${@:2}"
    local untraced=$output
    expect_match "$untraced" '2 ranks, sum 21, .'
    rm ./*
    job dumpi run --no-stats -- "$MPIEXEC" -n 2 "${@:2}"
    expect_equal "$(sort <<<"$output")" "$(sort <<<"$untraced")"
    expect_sample_values
    # The one warning that may be due.
    if [[ $(dumpi info --format json . | jq '.traces[0].properties | has("tracer.lacks")') == true ]]; then
        expect_match "$said" $'^dumpi: the tracer for [^\n]* does not record [^\n]*$'
    else
        expect_equal "$said" ""
    fi
}

# expect_traced NAME COMMAND...: the same, and it makes exactly the calls of sample.c.
expect_traced() {
    expect_as_untraced "$@"
    expect_sample_calls
}
