#!/usr/bin/env bash
# The arrows of an export are the messages that the matcher finds, in sound and in faulty runs.
# Usage: arrows.sh [SEEDS]
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

# expect_arrows RANK...: for those ranks of ./t. It adds the number of arrows to `total`.
expect_arrows() {
    local selection=(--ranks "$(tr ' ' , <<<"$*")")
    # No time on a timeline lies before the start of the first call.
    list_events arrows t "$@" | sort -k 1,1r -k 2,2n | awk 'function shown(ns) { return ns > origin ? ns : origin }
        NR == 1 { origin = $2 }
        $1 != "first" { print $1, $2, $3, shown($5) - shown($4), $6 }' >matches
    total=$((total + $(wc -l <matches)))
    export_as paraver "${selection[@]}"
    expect_equal "$(awk -F : -v ranks="$*" 'BEGIN { split(ranks, rank, " ") }
        $1 == 3 { print rank[$4], rank[$10], $15, $13 - $6 }' paraver.prv | sort)" \
        "$(cut -d ' ' -f 1-4 matches | sort)" "Paraver's senders, receivers, tags and lengths in $PWD"
    # An arrow's id tells the id of its send. Chrome's format has no arrows that lead backwards.
    export_as chrome "${selection[@]}"
    expect_equal "$(jq -r '.traceEvents[] | select(.id) | "\(.ph) \(.id) \(.pid - 1)"' chrome | awk -v count=$# '
        $1 == "s" { from[$2] = $3 }
        $1 == "f" { to[$2] = $3 }
        END { for (id in to) print from[id], to[id], int((id - 1) / count) + 1 }' | sort)" \
        "$(awk '$4 > 1 { print $1, $2, $5 }' matches | sort)" "Chrome's senders, receivers and sends in $PWD"
}

# harm SEED: makes one rank of a script lose its start or some calls, or cancel a request.
harm() {
    case $(($1 % 6)) in
    1) sed 's/^rank 1$/& keep=4096/; s/^Init_thread.*/&\nWtime @repeat=3000/' ;;
    2) sed 's/^rank 1$/&\nskipped Send 1/' ;;
    3) sed -E '0~9s/^Wait (request=[0-9]+).*/Cancel \1\n&/' ;;
    *) cat ;;
    esac
}

total=0
for ((seed = 1; seed <= ${1:-24}; seed++)); do
    ranks=$((2 + seed % 4 * 2))
    enter_directory "faulty-$seed"
    mkdir t
    awk -v seed=$((seed * 7919)) -v ranks=$ranks -f "$TEST_DIR/../spread/faulty_run.awk" | harm $seed |
        scripted_trace t/t $ranks
    mapfile -t selected < <(seq $((seed % 5 == 0)) $((ranks - 1)))
    expect_arrows "${selected[@]}"

    enter_directory "nonsense-$seed"
    mkdir t
    nonsense_run t $seed
    expect_arrows 0 1 2
done
expect_between $total 200 1000000 "arrows in all"

one="count=1 datatype=9 comm=2"
finalize=$'Finalize\nend finalize'

# The last of 70,001 messages is received first.
enter_directory overtaken
mkdir t
printf '%s\n' "rank 0" "Bsend dest=1 tag=1 $one @repeat=70000" "Send dest=1 tag=2 $one" "$finalize" \
    "rank 1" "Recv source=0 tag=2 $one @gap=80000000" "Recv source=0 tag=1 $one @repeat=70000" "$finalize" |
    scripted_trace t/t 2
export_as paraver
expect_equal "$(lines '^3:' paraver.prv)" 70001

# A receive that has no send costs the later ones neither their arrows nor memory.
enter_directory unmatched
mkdir t
printf '%s\n' "rank 0" "Send dest=1 tag=1 $one @repeat=400000" "$finalize" \
    "rank 1" "Recv source=0 tag=2 $one" "Recv source=0 tag=1 $one @repeat=400000" "$finalize" | scripted_trace t/t 2
! have_no_sanitizer "a limit on the address space" || ulimit -v 32000
export_as paraver
expect_equal "$(lines '^3:' paraver.prv)" 400000
