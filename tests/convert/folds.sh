#!/usr/bin/env bash
# A fold in each format, by values worked out by hand. analysis/folds_random.sh has the round trips.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

folded_run run "" Finalize "end finalize"
TRACE=$PWD
enter_directory exports

# The gaps around the two spans are a third each of 1,000,900 - 68,680 ns.
export_as chrome
expect_equal "$(jq -c '[.traceEvents[] | select(.args."call.folded") | [.name, .ts, .dur, .args."call.folded"]]' chrome)" \
    '[["MPI_Test",312.84,60.7,601],["MPI_Wtime",684.28,7.98,399]]'
export_as chrome --from 252.325us --until 752.775us
expect_equal "$(jq -c '[.traceEvents[] | select(.ph == "X") | [.dur, .args."call.folded"]]' chrome)" '[[30.4,301],[3.98,199]]'
export_as ovni
expect_equal "$(list_export ovni ovni/*/*/*/stream.obs | awk '$1 == "OM[" && $3 == 3 { print $4 }' | xargs)" "601 399"
export_as heph --restricted
expect_equal "$(list_export heph heph | grep -o 'folded[= ][0-9]*' | xargs)" "folded=601 folded=399"
if have_command protoc; then
    export_as perfetto
    expect_equal "$(protoc --decode_raw <perfetto | awk '$1 == "4:" && $2 > 100 { print $2 }' | xargs)" "601 399"
fi
if have_otf2; then
    export_as otf2 && read_otf2
    expect_equal "$(lines '"DUMPI::FOLDED"; UINT64; (601|399)' otf2.txt) $(lines UNRECORDED otf2.txt)" "2 0"
fi

# The poll that ends the fold is not selected, so an import has its calls only as a count.
export_as heph --until 500us
dumpi convert --to dumpi heph -o early/t 2>/dev/null
expect_equal "$(dumpi info --format json early | jq -c '[.calls_made, .calls_recorded, .calls_folded]')" "[1005,3,0]"
export_as heph
dumpi convert --to dumpi --from 752.775us heph -o late/t 2>/dev/null
expect_equal "$(dumpi info --format json late | jq -c '[.calls_made, .calls_recorded, .calls_folded]')" "[1005,2,250]"
