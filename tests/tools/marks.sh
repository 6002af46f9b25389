# shellcheck shell=bash
# For the tests of names: programs that say where they stand, and traces of those places.

# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

need_command readelf
need_feature libdw

# mark(LINE) prints the link-time address to which it returns, and LINE.
"$TEST_CC" -x c -c -fPIC -o "$TEST_SCRATCH/mark.o" - <<'C'
#include <stdio.h>
extern const char __ehdr_start;
void mark(int line) { printf("%td %d\n", (const char *)__builtin_return_address(0) - &__ehdr_start, line); }
C

# build COMPILER PROGRAM ARGUMENT...
build() {
    "$1" -fPIE -pie -fno-optimize-sibling-calls -Wl,--build-id "${@:3}" "$TEST_SCRATCH/mark.o" -o "$2"
}

build_id_of() {
    readelf --notes "$1" | awk '/Build ID/ { print $3 }'
}

# script_of PROGRAM: for scripted_trace, a call with a path of one frame for each mark on stdin. A third word is the
# start of the frame's unwind entry.
script_of() {
    awk -v file="$PWD/$1" -v id="$(build_id_of "$1")" '{
        print "address", 1000000 + $1, $1, file, id
        print "frame", NR, 0, 1000000 + $1, $3 ? 1000000 + $3 : 0, 0
        print "path", NR, NR
        print "Barrier comm=2 @path=" NR, "@site=" 1000000 + $1
    }'
}

# trace_of PROGRAM: runs it, and writes the run PROGRAM.run/t.
trace_of() {
    mkdir -p "$1.run"
    { echo "rank 0" && "./$1" | script_of "$1" && echo "end finalize"; } | scripted_trace "$1.run/t" 1
}

# paths_in TRACE: a line for each call, as "inner:12 outer:20". A question mark stands for no name.
paths_in() {
    query_calls "$1" '.path | map((.function // "?") + if .file then ":\(.line)" else "" end) | join(" ")' --paths
}

# expect_paths TRACE LINE...
expect_paths() {
    expect_same_files <(paths_in "$1") <(printf '%s\n' "${@:2}")
}

# at TEXT FILE: the number of the line that has the text.
at() {
    grep -nF -- "$1" "$2" | cut -d: -f1
}
