# shellcheck shell=bash
# What the tests of the tools share. They source this in place of support/test.sh.

# shellcheck source=../support/test.sh
source "$(dirname "$0")/../support/test.sh"
need_command jq

# make_trace NAME RANKS LINE...: moves to a new directory and writes a run there; see scripted_trace.c.
make_trace() {
    enter_directory "$1"
    printf '%s\n' "${@:3}" | scripted_trace t "$2"
}

# folded_run NAME OPTION LINE...: as make_trace. A call starts every microsecond, and a fold from 2.1 to 1003 us has
# 600 tests of 100 ns, one of 700 ns and 399 calls of MPI_Wtime of 20 ns.
folded_run() {
    local test="Test request=2 flag=0"
    make_trace "$1" 1 "rank 0 $2" "define datatype 9 - 4" Init "Irecv count=1 datatype=9 source=0 tag=0 comm=2 request=2" \
        "$test" "folded $test @repeat=600" "folded Wtime @ns=20 @repeat=399" "folded $test @ns=700" "$test" "${@:3}"
    printf '%s\n' numprocs=1 fileprefix=t >t.meta
}

# flip_bit FILE OFFSET
flip_bit() {
    local byte
    byte=$(od -An -tu1 -j "$2" -N1 "$1")
    printf '%b' "\\0$(printf %o $((byte ^ 1)))" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# files_here: the names in the current directory, hidden ones too, on one line and without the run's time.
files_here() {
    find . -mindepth 1 -printf '%P\n' | sed -E 's/-[0-9.]{19}//' | sort | xargs
}

# leftovers: the temporary files of `dumpi run`.
leftovers() {
    find "$TEST_SCRATCH" -name 'dumpi-run-*' -o -name '.libdumpi-*'
}

has_no_leftovers() {
    [[ -z $(leftovers) ]]
}

# varied_run DIRECTORY: six ranks, each with its own order of calls, regions, programs and threads. The numbers that
# an export gives those must not depend on who reads which rank.
varied_run() {
    local rank next last own_calls
    mkdir -p "$1"
    for rank in 0 1 2 3 4 5; do
        next=$(((rank + 1) % 6)) last=$(((rank + 5) % 6))
        own_calls=(Wtime Wtick "Barrier comm=3" "Initialized flag=1" "Finalized flag=0" "Comm_rank comm=2 rank=$rank")
        printf '%s\n' "rank $rank host=h$((rank % 2)) counter=C$((rank % 3))" "property placement.cpus 0-3" \
            "property placement.bound 1" "name 7 phase$((5 - rank))" "address 99 16 /absent/app$((rank / 2)) 00" \
            "define datatype 9 - 4" Init "Function_enter fn=7" "${own_calls[rank]} @repeat=$((rank ? 3 : 3000))" \
            "Function_enter fn=99" "Function_exit fn=99" "Function_exit fn=7" \
            "Send count=1 datatype=9 dest=$next tag=1 comm=2 @thread=$((rank % 3)) @repeat=20 @site=99" \
            "Recv count=1 datatype=9 source=$last tag=1 comm=2 status=$last/1/4 @gap=9000000 @repeat=20" Finalize "end finalize"
    done | scripted_trace "$1/t" 6
    printf '%s\n' numprocs=6 fileprefix=t >"$1/t.meta"
}

# trace_with_paths NAME RANKS LINE...: as make_trace, where calls may have @in=PATH; see paths.awk. The functions are
# those of a new library, NAME.so, which has symbols and no debug information. A line such as "sample relax @repeat=30"
# is 30 samples of 1 ms in that function, in the gap before the next call; in a profile, add "@summed @in=PATH".
trace_with_paths() {
    local program=$TEST_SCRATCH/$1.so
    need_command nm
    need_feature libdw
    printf '%s\n' "${@:3}" | grep -oE '@in=[^ ]*|^sample [^ 0][^ ]*' | sed -E 's/@in=\??|^sample //; s/\+[0-9]+//g' | tr / '\n' | sort -u |
        awk '{ printf "void f%d(void) __asm__(\"%s\");\nvoid f%d(void) { __asm__(\"nop; nop; nop\"); }\n", NR, $1, NR }' |
        "$TEST_CC" -x c -shared -fPIC -Wl,--build-id=0xabcd0123 - -o "$program"
    make_trace "$1" "$2" "$(printf '%s\n' "${@:3}" |
        awk -v program="$program" -f "$TEST_SOURCE_DIR/tests/tools/paths.awk" <(nm --defined-only "$program") -)"
}

# expect_width COLUMNS TEXT
expect_width() {
    expect_between "$(jq --raw-input --slurp 'split("\n") | map(length) | max' <<<"$2")" 1 "$1" "the width of"$'\n'"$2"$'\n'
}
