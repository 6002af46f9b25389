#!/usr/bin/env bash
# The numbers in the page, against those that ring.awk plants; selecting; and traces that are not whole.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

ring_run ring 4 8 "name=$HOSTILE_NAME"
report
expect_equal "$(data '.waits.causes[0] | [.rank, .call, .wait_ns, .victims]')" '[2,"MPI_Allreduce",12000000,"ranks 0-1,3"]'
expect_equal "$(data '.profile.calls[0] | [.call, .count, .time_ns, .min_rank]')" '["MPI_Allreduce",32,15200000,2]'
expect_equal "$(data '.profile.message_sizes | map([.bits, .count])')" '[[11,8],[12,16],[13,8]]'
expect_equal "$(data '.matrices[0] | [.block, .side, .cells]')" '[1,4,[1,8,8192,6,8,16384,11,8,24576,12,8,32768]]'
expect_equal "$(data '.matrices[0].heaviest | map([.from, .to])')" '[[3,0],[2,3],[1,2],[0,1]]'
expect_equal "$(data '.matrices | map(.name)')" '["Point to point","Collective"]'
expect_equal "$(data '.placement.hosts[1] | [.name, .seats]')" \
    '["node1",[{"rank":2,"cores":"core 0"},{"rank":3,"cores":"core 1"}]]'
expect_equal "$(data '.timeline | [.start_ns, .end_ns, .calls, .calls_kept, .messages, (.arrows | length / 6)]')" \
    '[0,10000000,108,108,32,32]'
# Rank 2's first send, receive and allreduce, each since the start of the call before.
expect_equal "$(data '.timeline.rows[] | select(.rank == 2) | [.calls[6, 7, 9, 10, 12, 13]]')" \
    '[201000,10000,20000,30000,680000,100000]'

# No text can end the data's element or open another, and nothing refers to another file.
expect_equal "$(data .run.title)" "$HOSTILE_NAME"
expect_lacks "$(<data.json)" "<"
expect_equal "$(matching -E '(src|href)="[^#d]|url\(|https?:|^import ' page.html)" ""

expect_failure 1 "--force" dumpi report t -o page.html
expect_failure 1 "t-0000.bin" dumpi report --force t -o t/t-0000.bin
expect_failure 1 "File too large" bash -c 'ulimit -f 8; dumpi report t -o cut.html'
expect_failure 1 absent dumpi report absent
expect_failure 2 "-o needs the name of a file" dumpi report t -o ""
expect_equal "$(dumpi report t)" dumpi-report.html
expect_same_files dumpi-report.html page.html
expect_equal "$(find . -mindepth 1 -maxdepth 1 -printf '%P\n' | sort | xargs)" "data.json dumpi-report.html page.html t"

report --ranks 1-2 --from 2.1ms --to 2.95ms
expect_equal "$(data '.timeline | [.start_ns, .end_ns, .calls, (.rows | map(.rank) | sort), .arrows[2:]]')" \
    '[2200000,2950000,6,[1,2],[2200000,50000,2048,7]]'
report --calls allreduce
expect_equal "$(data '.timeline | [.calls, .messages, (.captions | map(.call))]')" '[32,0,["MPI_Allreduce"]]'

# Hosts whose clocks are far apart give the same picture.
report
timeline=$(data .timeline)
ring_run skewed 4 8 "name=$HOSTILE_NAME" skew_us=5000000000
report
expect_equal "$(data .timeline)" "$timeline"

# A damaged run still gets its page, and each fault is told once.
rm t/t-0003.bin
flip_bit t/t-0001.bin 400
capture dumpi report --force t -o page.html
extract_data
expect_output 1 page.html
expect_equal "$(grep -c t-0001.bin <<<"$errors")" 1 "messages in '$errors'"
expect_equal "$(data '[.damaged, .run.missing, .run.ranks]')" '[true,"rank 3",3]'

# All of 130 ranks talk to all, which is too many pairs for a cell each.
enter_directory dense
mkdir t
awk 'BEGIN {
    for (rank = 0; rank < 130; rank++) {
        print "rank " rank "\ndefine datatype 5 - 1"
        for (peer = 0; peer < 130; peer++)
            print "Send count=3 datatype=5 dest=" peer " tag=0 comm=2"
        print "end exit"
    }
}' | scripted_trace t/t 130
report
expect_equal "$(data '.matrices[0] | [.pairs, .block, .side, (.cells | length / 3), .cells[-3:]]')" '[16900,2,65,4225,[4224,4,12]]'

# Leaving a region ends those inside it, and one that stays open ends with the calls.
regions_run
report
expect_equal "$(data '.timeline.regions | [.names, .visits]')" \
    '[["inner","</script>","last"],[0,1,2000,4000,0,0,0,1000,5000,1,0,0,7000,1100,2]]'
report --from 6.5us
expect_equal "$(data .timeline.regions.names)" '["last"]'

# Of 13,000 visits, the short ones go.
enter_directory visits
mkdir t
awk 'BEGIN {
    print "rank 0\nname 1 step\nInit"
    for (i = 0; i < 13000; i++)
        print "Function_enter fn=1\nFunction_exit fn=1 @gap=" (i % 2 ? 8000 : 1000)
    print "Finalize"
}' | scripted_trace t/t 1
report
expect_equal "$(data '.timeline.regions | [.shortest_ns, (.visits | length / 5)]')" '[1126,6500]'

long_name=$(printf 'é%.0s' {1..400})
make_trace killed 1 "rank 0" Init "Barrier comm=2 @thread=3 @error=5" "Function_enter fn=1" "Wtime @depth=1" \
    "Comm_set_name comm=2 comm_name=$long_name" "Recv count=1 datatype=5 source=0 tag=1 comm=2 @unfinished"
dumpi report . -o page.html >/dev/null 2>&1
extract_data
expect_equal "$(data '.timeline.rows | map([.thread, (.calls | length / 3)])')" '[[null,3],[3,1]]'
expect_equal "$(data '.timeline.captions | map(.error // .unfinished // empty)')" '["MPI_ERR_COMM",true]'
expect_equal "$(data '.timeline.captions[2].args | [utf8bytelength <= 503, .[-2:]]')" '[true,"é…"]'
