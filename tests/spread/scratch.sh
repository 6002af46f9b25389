#!/usr/bin/env bash
# A scratch file that cannot be read back fails its command, which says so once and leaves no output.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

shim=$(preload_list "$TEST_BUILD_DIR/tests/lib/libfailing_scratch.so")
mkdir t
# Long enough that each rank's steps and requests do not all stay in memory.
halo_run t/t 2 2 1 400

# fails_cleanly ARGUMENT...: with the first, a middle and the last read failing.
fails_cleanly() {
    local watched=(env "LD_PRELOAD=$shim" "SCRATCH_READS=$PWD/reads") count first
    : >reads
    "${watched[@]}" dumpi "$@" --jobs 1 &>/dev/null
    rm -rf out
    count=$(stat --format %s reads)
    ((count > 0)) || fail "'$*' reads no scratch file"
    for first in 1 $((count / 3 + 1)) $((count * 2 / 3 + 1)) "$count"; do
        capture "${watched[@]}" "FAIL_FROM_READ=$first" dumpi "$@" --jobs 1
        expect_match "$status $output$errors" $'^1 dumpi: [^\n]*: Input/output error$' "'$*' from read $first"
        [[ ! -e out ]] || fail "'$*' leaves output after read $first"
    done
}

fails_cleanly flatten t -o out/
for format in simgrid paraver perfetto chrome; do
    fails_cleanly convert --to $format t -o out/t
done
if have_feature otf2; then
    fails_cleanly convert --to otf2 --from 1us t -o out/t
    dumpi convert --to otf2 t -o archive &>/dev/null
    fails_cleanly convert --to dumpi archive/traces.otf2 -o out/t
fi
if have_feature simgrid; then
    fails_cleanly replay t
fi
