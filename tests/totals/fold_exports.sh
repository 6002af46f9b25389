#!/usr/bin/env bash
# The exports of a run with folds have each function's calls and time, as the program has counted them.
source "$(dirname "$0")/helpers.sh"

traced_alone "${SCRIPTED[@]}" 1 20
expect_success
expect_between "$(info_of . .calls_folded)" 30000 1000000 "folded calls"
mkdir run
mv ./*.{bin,meta} run
print_ledger ledger.0 |
    jq --raw-output '.rows[] | select(.returned.count > 0) | "\(.call) \(.returned.count) \(.returned.time_ns)"' | sort >expected

# expect_totals FORMAT: of lines "FUNCTION CALLS NS", which may repeat a function.
expect_totals() {
    awk 'NR == FNR { counted[$1]; next } $1 in counted { calls[$1] += $2; ns[$1] += $3 }
        END { for (name in calls) printf "%s %d %.0f\n", name, calls[name], ns[name] }' expected - | sort >"$1.totals"
    expect_same_files "$1.totals" expected
}

export_as() {
    dumpi convert --to "$1" run -o "$1" 2>/dev/null
}

export_as chrome
# The fields of a span are its time in microseconds, its name and the number of calls in it, if that is a fold's.
sed -n 's/^{"ph":"X".*"dur":\([0-9.]*\),"cat":"mpi","name":"\([^"]*\)"\(,"args":{"call.folded":\([0-9]*\)\)\?.*/\1 \2 \4/p' chrome |
    awk '{ print $2, $3 ? $3 : 1, int($1 * 1000 + 0.5) }' | expect_totals chrome

export_as paraver
awk 'NR == FNR { if ($2 ~ /^MPI_/) names[$1] = $2; next }
    $1 == 2 && $7 == 50100100 { calls = $8 }
    $1 == 2 && $7 ~ /^5000000.$/ && $8 { name = names[$8]; start = $6 }
    $1 == 2 && $7 ~ /^5000000.$/ && !$8 { print name, calls ? calls : 1, $6 - start; calls = 0 }' \
    paraver.pcf FS=: paraver.prv | expect_totals paraver

if have_feature otf2 && have_command otf2-print; then
    export_as otf2
    # The line after a fold's Leave has its number of calls.
    otf2-print otf2/traces.otf2 | tr -d '");' | awk '$1 == "ENTER" { start = $3 }
        $1 == "LEAVE" { name = $5; print name, 1, $3 - start }
        $3 == "(DUMPI::FOLDED" { print name, $6 - 1, 0 }' | expect_totals otf2
fi

formats=(heph)
! have_feature babeltrace || formats+=(ctf)
for format in "${formats[@]}"; do
    export_as "$format"
    dumpi convert --to dumpi "$format" -o "from-$format/run" 2>/dev/null
    as_json stats "from-$format" | jq --raw-output '.calls | to_entries[] | "\(.key) \(.value.count) \(.value.time_ns)"' |
        expect_totals "$format"
done
