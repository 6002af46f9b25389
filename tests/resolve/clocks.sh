#!/usr/bin/env bash
# The clocks of hosts are aligned by the run's own messages, and every time is right within the stated error.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

# Prints the rank, name, start and end of each call, on the clock of host 0.
list_times() {
    dumpi dump --format jsonl . 2>/dev/null | jq --raw-output '"\(.rank) \(.call) \(.start_ns) \(.end_ns)"'
}

# expect_aligned NAME WORST_NS SETTING...: drifting_run.awk explains the settings. MISSING is a rank to remove.
expect_aligned() {
    local setting settings=() ranks stated missing=$((${#MISSING} > 0))
    for setting in pattern=ring ranks=4 per_host=1 steps=200 step_ns=1e7 truth=truth "${@:3}"; do
        settings+=(-v "$setting")
    done
    enter_directory "$1"
    awk "${settings[@]}" -f "$TEST_DIR/drifting_run.awk" >script
    ranks=$(grep -c '^rank' script)
    scripted_trace t "$ranks" <script
    [[ -z $MISSING ]] || rm "t-$MISSING.bin"
    [[ -z $MISSING ]] || sed -i "/^$((10#$MISSING)) /d" truth
    exits $missing list_times | sort --stable --numeric-sort --key 1,1 >aligned
    expect_equal "$(wc -l <aligned)" "$(wc -l <truth)" "calls of $1"
    stated=$(exits $missing dumpi info --format json . 2>/dev/null |
        jq --raw-output '.traces[] | "\(.rank) \([.clock[].error_ns] | max)"')
    # The Nth receive of a rank takes the Nth message of the one before it, and the Nth reductions belong together.
    read -r worst beyond reversed < <(paste -d ' ' aligned truth | awk -v stated="$stated" -v ranks="$ranks" '
        BEGIN { for (n = split(stated, words); n > 0; n -= 2) bound[words[n - 1]] = words[n] }
        NR == 1 { origin = $6 - $3 }
        { error = $3 + origin - $6; error = error < 0 ? -error : error; beyond += error > bound[$1]; if (error > worst) worst = error; n = seen[$1, $2]++ }
        $2 == "MPI_Send" { sent[($1 + 1) % ranks, n] = $3 }
        $2 == "MPI_Recv" { received[$1, n] = $4 }
        $2 == "MPI_Allreduce" { if ($3 > sent[n]) sent[n] = $3; if (!(n in received) || $4 < received[n]) received[n] = $4 }
        END { for (key in received) reversed += received[key] < sent[key]; printf "%.0f %d %d\n", worst, beyond, reversed }')
    expect_equal "$beyond $reversed" "0 0" "times beyond the stated error, and messages that arrive too early, in $1"
    expect_between "$worst" 0 "$2" "the worst error in $1"
}

MISSING=
# A message takes up to 12 us, and an error adds up along the ring.
expect_aligned steady 36000 calendar_ns=0
expect_aligned calendars_apart 36000 calendar_ns=-3600e9
expect_aligned drifting 36000 calendar_ns=5e9 ppm=100
expect_aligned racing 100000 calendar_ns=5e9 ppm=-15000
expect_aligned wandering 100000 calendar_ns=5e9 ppm=20 wander_ns=20000
expect_aligned killed 36000 calendar_ns=5e9 ppm=100 killed=1
expect_aligned collectives 22000 pattern=allreduce ranks=24 per_host=2 calendar_ns=5e9 ppm=10
expect_aligned long 36000 ranks=2 steps=20000 step_ns=1e6 calendar_ns=5e9 ppm=50 wander_ns=200000
# In one direction only MPI_Init and MPI_Finalize bound these, and they take up to 10 ms.
expect_aligned one_way 10000000 pattern=one_way calendar_ns=5e9 ppm=100
MISSING=0002 expect_aligned partly_traced 10000000 calendar_ns=5e9 ppm=100

# Rounding keeps the aligned times, and with them the order.
cd ../wandering
need_feature zstd
dumpi pack . --time-resolution 10us --output ../rounded/ >/dev/null
cd ../rounded
expect_same_files <(list_times | sort) <(sed -E 's/[0-9]{4}( |$)/0000\1/g' ../wandering/aligned | sort)
