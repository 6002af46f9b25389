# shellcheck shell=bash
# What the tests of the exports share. They source this in place of support/test.sh.

# shellcheck source=../tools/helpers.sh
source "$(dirname "$0")/../tools/helpers.sh"

have_otf2() {
    have_feature otf2 && have_command otf2-print
}

# sample_run: writes sample.script to ./t: 26 spans, of which 24 are calls, and 3 messages. Rank 1 dies in its last.
sample_run() {
    mkdir t
    scripted_trace t/t 2 <"$TEST_DIR/sample.script"
}

# export_as FORMAT [OPTION...]: converts $TRACE, by default ./t, to ./FORMAT, and sets `errors`.
export_as() {
    capture dumpi convert --force --to "$@" "${TRACE:-t}" -o "$1"
    expect_equal "$status" 0 "status of the export to $*, which said '$errors'"
}

# quietly COMMAND...: it must succeed with nothing on stderr.
quietly() {
    "$@" 2>"$TEST_SCRATCH/noise" || fail "$*: status $?: $(<"$TEST_SCRATCH/noise")"
    expect_equal "$(<"$TEST_SCRATCH/noise")" "" "stderr of $*"
}

# lines PATTERN FILE: how many match.
lines() {
    matching -cE -- "$1" "$2"
}

# expect_lines FILE <<END: each given line is a whole line of the file.
expect_lines() {
    local line
    while IFS= read -r line; do
        grep -qxF -- "$line" "$1" || fail "$PWD/$1 lacks the line: $line"
    done
}

# read_otf2 [DIRECTORY]: validates the archive, and lists it in otf2.txt without the ids.
read_otf2() {
    local anchor=${1:-otf2}/traces.otf2
    quietly otf2-print --silent -Werror "$anchor" >/dev/null
    quietly otf2-print -A "$anchor" | tr -s ' ' | sed -E 's/ <[0-9]+>| \("Thread 0" <[0-9]+>\)| $//g' >otf2.txt
    expect_equal "$(lines INVALID otf2.txt)" 0 "invalid references"
    # What otf2-print does not check: nesting, requests, and the declared counts of events.
    expect_equal "$(awk '
        /^=== Events/ { events = 1 }
        !events && $1 == "LOCATION" { match($0, /Events: [0-9]+/); left[$2] = substr($0, RSTART + 8, RLENGTH - 8) }
        !events || $2 !~ /^[0-9]+$/ { next }
        { left[$2]--; what = substr($0, index($0, "Region")); request = $2 % 4294967296 " " $NF }
        $1 == "ENTER" { open[$2, ++depth[$2]] = what }
        $1 == "LEAVE" && open[$2, depth[$2]--] != what { print "crossed: " $0 }
        $1 ~ /^(MPI_ISEND|MPI_IRECV_REQUEST|NON_BLOCKING_COLLECTIVE_REQUEST)$/ { posted[request] = 1 }
        $1 ~ /^(MPI_ISEND_COMPLETE|MPI_IRECV|MPI_REQUEST_CANCELLED|NON_BLOCKING_COLLECTIVE_COMPLETE)$/ &&
            !posted[request]-- { print "not posted: " $0 }
        END { for (place in left) if (left[place] + 0 || depth[place]) print "unbalanced: " place }' otf2.txt)" ""
}

read_ctf() {
    quietly babeltrace2 --clock-seconds --no-delta ctf >ctf.txt
}

# emulate STREAMS: has the real emulator check ./ovni, in the run with that peer.
emulate() {
    with_peer ovni || return 0
    rm -rf ovni/cfg
    "$TEST_PEER_DIR/bin/ovniemu" -l ovni 2>emulator.txt || fail "ovniemu: $(tail -n 20 emulator.txt)"
    expect_contains "$(<emulator.txt)" "loaded $1 streams"
    expect_equal "$(lines 'WARN|ERROR' emulator.txt)" 0 "complaints of ovniemu"
}

# convert_heph EVENTS: has Heph's converter read ./heph, in the run with that peer.
convert_heph() {
    with_peer heph || return 0
    rm -f heph.json
    "$TEST_PEER_DIR/bin/convert_trace" heph heph.json >/dev/null
    expect_equal "$(jq '.traceEvents | length' heph.json)" "$1" "events that convert_trace found"
}

# ask_perfetto FILE QUERY...: the answers on one line.
ask_perfetto() {
    node "$TEST_DIR/trace_processor.js" "$TEST_PEER_DIR" "$@" 2>/dev/null | paste -sd '|'
}

# expect_loaded FILE SLICES ARROWS: by Perfetto's own importer, in the run with that peer.
expect_loaded() {
    with_peer perfetto || return 0
    expect_equal "$(ask_perfetto "$1" "select '' || count(*) from slice where dur >= 0" "select '' || count(*) from flow" \
        "select '' || count(*) from stats where value > 0 and severity != 'info'")" "$2|$3|0" "slices, arrows, errors"
}

# check_paraver: prints "SPANS MESSAGES BYTES" of paraver.prv, or what is wrong with it.
check_paraver() {
    awk -F : '
        NR == 1 { duration = $3 + 0 }
        $1 !~ /^[123]$/ { next }
        $6 < last || $6 > duration { print "out of order: " $0 }
        { last = $6; thread = $4 ":" $5 }
        $1 == 1 && thread in until && until[thread] != $6 { print "a gap or overlap: " $0 }
        $1 == 1 { until[thread] = $7 }
        $1 == 2 && $7 ~ /^(5000000.|60000019)$/ { edges++ }
        $1 == 3 { messages++; bytes += $14 }
        END { printf "%d %d %.0f\n", edges / 2, messages, bytes }' paraver.prv
}

# expect_exports THREADS CALLS MESSAGES BYTES: of $TRACE, which has no regions, in every format that can be checked.
expect_exports() {
    local threads=$1 calls=$2 messages=$3 bytes=$4 format
    if have_otf2; then
        export_as otf2 && read_otf2
        expect_equal "$(awk '$1 == "ENTER" { calls++ }
            $1 ~ /^MPI_I?(SEND|RECV)$/ {
                match($0, /Length: [0-9]+/); end = $1 ~ /RECV/; count[end]++; bytes[end] += substr($0, RSTART + 8)
            } END { printf "%d %d %.0f %d %.0f", calls, count[0], bytes[0], count[1], bytes[1] }' otf2.txt)" \
            "$calls $messages $bytes $messages $bytes" "OTF2's calls, sends and receives"
    fi
    if have_command babeltrace2; then
        export_as ctf && read_ctf
        expect_equal "$(lines '^[^ ]* MPI_' ctf.txt) $(lines '<unknown>' ctf.txt)" "$calls 0" "CTF's calls"
    fi
    export_as heph
    expect_equal "$(list_export heph heph | awk '$7 ~ /^MPI_/' | wc -l)" "$calls" "Heph's calls"
    export_as ovni
    expect_equal "$(list_export ovni ovni/*/*/*/stream.obs | awk '$1 == "OM[" && $3 == 0' | wc -l)" "$calls" "ovni's calls"
    emulate "$threads"
    export_as paraver
    expect_equal "$(check_paraver)" "$calls $messages $bytes" "Paraver's calls, messages and bytes"
    for format in chrome perfetto; do
        export_as $format
        expect_loaded $format "$calls" "$messages"
    done
    expect_equal "$(jq -r '.traceEvents[].ph' chrome | awk '{ n[$1]++ } END { print n["X"], n["s"] + 0, n["f"] + 0 }')" \
        "$calls $messages $messages" "Chrome's calls and arrows"
    have_command protoc || return 0
    protoc --decode_raw <perfetto >perfetto.txt
    expect_equal "$(lines '^    9: 1$' perfetto.txt) $(lines '^    47: ' perfetto.txt) $(lines '^    48: ' perfetto.txt)" \
        "$calls $messages $messages" "Perfetto's calls and arrows"
}
