#!/usr/bin/env bash
# The communicators, messages and collectives of sst-dumpi's traces.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

cd "$CORPUS/comm"
if with_peer shared; then
    expect_listed scopes 'comm1 Comm_dup of comm0: 0,1,2,3 "twin"' "comm2 Comm_create of comm0: 3,1" "comm3 Comm_split of comm0: 2,0" \
        "comm4 Comm_split of comm0: 3,1" "comm5 Intercomm_create of comm3: 2,0 | 3,1" "comm6 Intercomm_merge of comm5: 2,0,3,1" \
        "comm7 Comm_dup of comm3: 2,0" "comm8 Comm_dup of comm4: 3,1" "comm9 Cart_create of comm0: 0,1,2,3" \
        "comm10 Cart_sub of comm9: 0,1" "comm11 Cart_sub of comm9: 2,3" "comm12 Graph_create of comm0: 0,1,2,3"
    sets=(coll comm conf-status-disable conf-time-none io misc p2p ring rma special-mpich special-openmpi threads types)
else
    expect_listed scopes 'comm1 Comm_dup of comm0: 0,1,2 "copy"' "comm2 Comm_split of comm0: 2,1,0" \
        "comm3 Comm_split of comm0: 1,2" "comm4 Comm_split of comm0: 0" "comm5 Intercomm_create of comm4: 0 | 1,2" \
        "comm6 Intercomm_merge of comm5: 1,2,0" "comm7 Comm_create of comm0: 2" "comm8 Cart_create of comm0: 0,1,2"
    # Each rank sends 1 to 4 ints; and two columns of 6 ints, then an int and two doubles.
    expect_contains "$(list_events totals "$CORPUS/p2p")" "messages 8 none 0 unknown 0 sent $((2 * 10 * 4)) "
    expect_contains "$(list_events totals "$CORPUS/objects")" "messages 4 none 0 unknown 0 sent $((2 * (48 + 20))) "
    sets=(coll comm conf-time-none objects p2p ring threads)
fi
for set in "${sets[@]}"; do
    unknown=0
    [[ $set != p2p ]] || unknown='[0-9]+' # it ignores the status of a wildcard
    expect_match "$(list_events totals "$CORPUS/$set")" \
        "^messages [0-9]+ none 0 unknown $unknown sent ([0-9]+) received ([0-9]+) collectives [0-9]+ mismatched 0 unknown 0$" "$set"
    expect_equal "${BASH_REMATCH[2]}" "${BASH_REMATCH[1]}" "bytes received in $set"
done
