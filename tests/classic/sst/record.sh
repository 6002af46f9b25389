#!/usr/bin/env bash
# Usage: TEST_BUILD_DIR=build bash tests/classic/sst/record.sh SST_PREFIX recorded|accepted
# Makes one of the folders beside this script anew; see README.md. It needs root, and a build for Open MPI.

# The traces get a host name, user and directory that say nothing of this machine.
[[ ${TEST_IS_ISOLATED:-} ]] || TEST_IS_ISOLATED=1 LOGNAME=user USER=user exec unshare --uts --mount bash "$0" "$@"
sst=$(realpath "${1:?name an installed sst-dumpi}")
source "$(dirname "$0")/../../support/test.sh"
# shellcheck source=../samples.sh
source "$TEST_DIR/../samples.sh"
# shellcheck source=tools.sh
source "$TEST_DIR/tools.sh"
hostname node0
mount --bind . /mnt
cd /mnt

# record NAME RANKS KINDS [SETTING...]
record() (
    mkdir "$1"
    cd "$1"
    printf '%s\n' "fileroot $1" "${@:4}" >dumpi.conf
    # shellcheck disable=SC2086 # a word each
    OMPI_MCA_osc=pt2pt exits "${ENDS_WITH:-0}" run_preloaded "$sst/lib/libdumpi.so" "$2" classic_kinds $3
    rm dumpi.conf
)

recorded() {
    record ring 3 ring
    record p2p 2 p2p
    record coll 2 coll
    record comm 3 comm
    record objects 2 "types rma io"
    record threads 1 "threads marks"
    record conf-time-none 1 ring "timestamp none" "statuses disable"
    ENDS_WITH=3 record halt 1 halt 2>/dev/null
    use_classic_tools "$sst/bin"
}

accepted() {
    write_samples
    trace_kinds
    trace_untimed
}

[[ ${2:-} == recorded || ${2:-} == accepted ]] || fail "name the folder: recorded or accepted"
"$2"
find . -name '*.bin' | while read -r trace; do
    "$sst/bin/dumpi2ascii" -a "$trace" >"${trace%.bin}.txt"
done
rm -rf "${TEST_DIR:?}/$2"
cp -r . "$TEST_DIR/$2"
