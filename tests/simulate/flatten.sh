#!/usr/bin/env bash
# What `dumpi flatten` makes of each kind of point-to-point call, of time, and of runs that are not whole.
# A scripted call takes 100 ns and starts 1000 ns after the last did, so its gap is 900 ns.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

# The checker itself sees a deadlock, and a run that needs no change gets none.
scripted_run crossed "Send count=8 dest=1; Recv count=8 source=1" "Send count=8 dest=0; Recv count=8 source=0"
expect_failure 1 deadlock rendezvous t
judge
expect_equal "$(flat_calls 0), $(flat_calls 1)" "Isend Recv Wait, Isend Recv Wait"
expect_output 0 "f/f.meta: 2 ranks, 2 messages, 16 bytes" "2 sends that relied on buffering now complete later"
expect_equal "$(gaps)" "2700 2700"

scripted_run plain "Send count=8 dest=1 tag=7; Recv count=99 source=1 tag=9 @gap=5000" \
    "Recv count=64 source=-1 tag=-1 status=0/7/8; Ssend count=20 dest=0 tag=9"
judge
expect_equal "$(query_calls f 'select(.args.tag) | [.call, .start_ns % 1e6, .args.count, .args.dest // .args.source, .args.tag]' | xargs)" \
    "[MPI_Send,2000,8,1,7] [MPI_Recv,7000,20,1,9] [MPI_Recv,2000,8,0,7] [MPI_Send,3000,20,0,9]"
expect_contains "$(dumpi check f)" "ok: 2 ranks, 8 calls"
expect_contains "$(<f/f.meta)" $'numprocs=2\n'
expect_contains "$(<f/f.meta)" $'fileprefix=f\n'
dumpi flatten f -o again/ >/dev/null
expect_equal "$(dumpi dump --format jsonl again/flat.meta)" "$(dumpi dump --format jsonl f)" "flattened twice"

# Time in local calls is computation. Time in polls and dropped collectives is not.
scripted_run time "Comm_rank rank=0; Iprobe source=1 tag=0 flag=0 @repeat=3; Barrier; Send count=1 dest=1" \
    "Barrier @gap=1000000; Recv count=1 source=0"
judge --collectives drop
expect_equal "$(gaps)" "$((7 * 900 + 100)) $((999900 + 2 * 900))"
expect_equal "$(query_calls f .end_ns --calls Send,Recv,Finalize)" "$(query_calls t .end_ns --calls Send,Recv,Finalize)"

# A buffered send is waited for only when its receive had been posted.
scripted_run buffered "Bsend count=8 dest=1; Send count=1 dest=2; Send count=1 dest=2 @gap=90000; Send count=1 dest=2" \
    "Recv count=8 source=0 @gap=50000" "Recv count=1 source=0 @repeat=3"
judge
expect_equal "$(flat_calls 0)" "Isend Send Send Wait Send"

scripted_run nothing "Send count=8 dest=-2; Irecv count=8 source=-2 request=2; Waitall count=2 array_of_requests=2,1; \
    Irecv count=8 source=0 request=3; Cancel request=3; Wait request=3 status=-1/-1/0/0/1"
judge
expect_equal "$(flat_calls 0)/$(gaps)/$errors" "/6300/"

scripted_run freed "Isend count=8 dest=1 request=2; Request_free request=2; Send count=4 dest=0; Recv count=4 source=0" \
    "Irecv count=8 source=0 request=2; Test request=2 flag=0; Test request=2 flag=1 status=0/0/8"
judge
expect_equal "$(found edge)/$(flat_calls 1)" "0 0 1 4, 0 1 1 8/Irecv Wait"

# One thread's receive returned before another's send, which had caused it.
scripted_run threads "Recv count=8 source=1 @thread=1; Send count=8 dest=1" "Recv count=8 source=0; Send count=8 dest=0"
judge
expect_equal "$(found total)/$errors" "2 16 0/"

scripted_run large "Send_c count=5000000000 dest=1" "Irecv_c count=5000000000 source=0 request=2; Wait request=2"
judge
expect_equal "$(found edge)/$(flat_calls 1)" "0 1 5 5000000000/Irecv Irecv Irecv Irecv Irecv Waitall"

scripted_run many "Bsend count=1 dest=1 @repeat=5000 @gap=100" "Recv count=1 source=0 @repeat=5000 @gap=100000"
judge
expect_equal "$(found total)" "5000 5000 0"

# What cannot be kept is said.
scripted_run unmatched "Send count=8 dest=1; Send count=9 dest=1 tag=1; Recv count=8 source=1 tag=5" "Recv count=9 source=0 tag=1"
judge
expect_equal "$(found edge)" "0 1 1 9"
expect_equal "$errors" $'dumpi: 1 send left out: no receive matches\ndumpi: 1 receive left out: no send matches'

scripted_run guessed "Recv count=8 source=-1 @repeat=2" "Send count=3 dest=0 @gap=9000" "Send count=5 dest=0"
judge
expect_equal "$(query_trace f 'map([.args.source, .args.count])' --calls Recv)" "[[2,5],[1,3]]"
expect_contains "$errors" "2 wildcard receives given the first message that fits"

scripted_run cancelled "Irecv count=8 source=-1 request=2; Cancel request=2; Wait request=2; Recv count=8 source=1" \
    "Send count=3 dest=0 @gap=9000"
judge
expect_equal "$(flat_calls 0)/$errors" "Recv/"

# The flight recorder keeps more of one rank than of the other. Each message has its own size, and takes 400 ns.
enter_directory flight
mkdir t
for lengths in "8192 40000" "40000 8192"; do
    awk -v lengths="$lengths" 'BEGIN {
        split(lengths, keep)
        for (rank = 0; rank < 2; rank++) {
            print "rank " rank " keep=" keep[rank + 1] "\nproperty clock.init 0%200%200\ndefine datatype 5 - 1\nInit @gap=" 1000 + 400 * rank
            for (i = 1; i <= 2000; i++)
                print (rank ? "Recv source=0 status=0/0/" i : "Send dest=1") " count=" i " datatype=5 tag=0 comm=2"
            print "Finalize\nend finalize"
        }
    }' | (rm -f t/* && scripted_trace t/t 2)
    judge
    expect_contains "$errors" "the flight recorder dropped the start"
    expect_equal "$(query_trace f 'length > 50 and all(.end_ns % 1e9 == 1500 + 1000 * .args.count)' --calls Recv)" true
done

scripted_run hung "Send count=1 dest=1; Recv count=8 source=1 @unfinished!" \
    "Recv count=1 source=0; Barrier @unfinished!"
judge --collectives keep
expect_equal "$(found total)" "1 1 0"
expect_contains "$errors" "1 collective call left out"

# Selections keep the messages that have both ends inside.
ring=()
for rank in 0 1 2; do
    ring+=("Sendrecv sendcount=8 dest=$(((rank + 1) % 3)) sendtag=0 recvcount=8 source=$(((rank + 2) % 3)) recvtag=0 \
        @repeat=10")
done
scripted_run selected "${ring[@]}"
judge --ranks 0,1
expect_equal "$(found edge)/$(flat_calls 2)" "0 1 10 80/"
judge --from 2500ns --to 6500ns
expect_equal "$(found total)/$(gaps)/$errors" "12 96 0/3600 3600 3600/"

# The output appears whole or not at all, and replaces only its own kind.
expect_failure 1 "exists; --force replaces it" dumpi flatten t -o f/f
expect_failure 1 "belongs to the input" dumpi flatten --force t -o t/t
expect_failure 2 "name the output with -o" dumpi flatten t
expect_failure 2 "--collectives takes expand|keep|drop" dumpi flatten --collectives none t -o x
touch f/f-0007.bin f/f-notes.txt
judge
expect_equal "$(cd f && files_here)" "f-0000.bin f-0001.bin f-0002.bin f-notes.txt f.meta"
expect_failure 1 "new/deep/f-0000.bin: cannot write: File too large" bash -c 'ulimit -f 1; dumpi flatten t -o new/deep/f'
flip_bit t/t-0001.bin 300
expect_failure 1 "nothing was written; --salvage" dumpi flatten t -o new/f
expect_equal "$(ls -A)" $'f\nt'
expect_failure 1 "t-0001.bin" dumpi flatten --salvage t -o new/f
verdict=$(rendezvous new)
expect_equal "$(found edge)" "2 0 10 80"
