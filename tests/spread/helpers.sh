# shellcheck shell=bash
# What the tests of --jobs and of dumpi-mpi share. They source this in place of support/test.sh.

# shellcheck source=../tools/helpers.sh
source "$(dirname "$0")/../tools/helpers.sh"

# Each is a command's arguments, for the run in t/.
# shellcheck disable=SC2034 # the tests use it
declare -A COMMANDS=(
    [stats]="stats --format json --by call,size,rank,comm,path,time t"
    [window]="stats --ranks 1-3 --calls send,recv,isend,allreduce --from 20us --to 300us t"
    [tree]="stats --by path,site,time t"
    [matrix]="matrix --traffic all --ranks 0,2-3 --format json t"
    [check]="check --strict --all t"
    [recover]="recover t"
    [pack]="pack --salvage --remove t -o out/"
    [unpack]="unpack --salvage t -o out/"
    [flatten]="flatten --salvage t -o out/"
)

# Ranks 0-1 of sst-dumpi split the world, and send a message on the half in which their order is reversed.
classic_rank() {
    printf '%s\n' "rank $1 classic" Init "Comm_split comm=2 color=$(($1 / 2)) key=$((9 - $1)) newcomm=4" \
        "Sendrecv sendcount=3 sendtype=9 dest=$(($1 % 2)) sendtag=1 recvcount=3 recvtype=9 source=$(($1 % 2)) recvtag=1 comm=4" \
        "Allreduce count=2 datatype=9 op=3 comm=4 @repeat=30" Finalize "end finalize"
}

# Each rank has paths that it shares and one of its own, on which it leaks a request.
rank_with_paths() {
    printf '%s\n' "rank $1" "address 11 16 /absent/app 00" "frame 1 0 11" "frame 2 1 $((20 + $1))" "frame 3 1 30" \
        "path 1 $((2 + $1 % 2))" "path 2 $((3 - $1 % 2))" Init "Barrier comm=2 @path=$((2 - $1 % 2)) @repeat=12 @ns=$((100 + $1))" \
        "Ibarrier comm=3 request=3 @path=$((1 + $1 % 2))" Finalize "end finalize"
}

# make_runs: writes the runs whole, damaged, killed, packed, paths and classic, each to $TEST_SCRATCH/runs/NAME/t.
make_runs() {
    enter_directory runs
    mkdir -p {whole,killed,classic}/t packed damaged
    # Long enough that flatten's steps do not all stay in memory.
    halo_run whole/t/t 4 2 1 180
    halo_run killed/t/t 2 2 8 3 killed
    if have_feature zstd; then dumpi pack whole/t -o packed/t/ >/dev/null; else cp -r whole/t packed; fi
    cp -r whole/t damaged
    flip_bit damaged/t/t-0001.bin 3000
    truncate -s 20000 damaged/t/t-0002.bin
    cp damaged/t/t-0003.bin damaged/t/t-0004.bin
    rm damaged/t/t-0007.bin
    mkdir -p paths/t
    for rank in 0 1 2 3; do rank_with_paths $rank; done | scripted_trace paths/t/t 4
    mkdir -p profile/t
    sed 's/ @in=[^ ]*//; s/call=Send @index=1 3/call=Send @index=1 4/' "$TEST_DIR/../analysis/profile.script" | scripted_trace profile/t/t 3
    for rank in 0 1 2 3; do classic_rank $rank; done | scripted_trace classic/t/t 4
}

# try PLACE RUN COMMAND...: runs it on a copy of the run in the new directory PLACE, which also gets all that it
# says, and its status.
try() (
    mkdir -p "$TEST_SCRATCH/$1"
    cd "$TEST_SCRATCH/$1"
    cp -r "$TEST_SCRATCH/runs/$2/t" .
    echo 0 >status
    allowing 1 "${@:3}" >stdout 2>stderr || echo $? >status
)

# expect_same_outcome PLACE EXPECTED_PLACE
expect_same_outcome() {
    local differences
    expect_between "$(<"$TEST_SCRATCH/$2/status")" 0 1 "status in $2"
    differences=$(cd "$TEST_SCRATCH" && diff -r "$2" "$1") || fail "$1 differs from $2:"$'\n'"${differences:0:4000}"
}

# spread ARGUMENT...: dumpi-mpi on $processes processes. The launcher is kept from seeing the status, since it would
# add a notice to stderr.
spread() {
    local lists=$PWD.lists
    mkdir "$lists"
    # shellcheck disable=SC2016 # for the inner shell
    TMPDIR=$lists launch -n "${processes:?}" bash -c '
        own=$0/${OMPI_COMM_WORLD_RANK:-$PMI_RANK}
        TMPDIR=/absent OPENED_LIST=$own.opened LD_PRELOAD=$1 dumpi-mpi "${@:2}"
        echo $? >"$own.status"' "$lists" "$(preload_list "$TEST_BUILD_DIR/tests/lib/libwatch_opens.so")" "$@"
    expect_equal "$(<"$lists/1.status")" 0 "a worker's status"
    return "$(<"$lists/0.status")"
}

# opened PAIR PROCESS: the ranks whose files that process has opened.
opened() {
    sed -n 's/^\(t\|flat\)-0*\([0-9]\+\)\.bin.*/\2/p' "$TEST_SCRATCH/$1-spread.lists/$2.opened" | sort -nu | xargs
}
