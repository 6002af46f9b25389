#!/usr/bin/env bash
# Ranks with different roles are grouped, and others are not. Hybrid runs say what they use.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

roles='.roles | map([.ranks, .name])'
steps='for (s = 0; s < 20; s++)'

# Workers compute for 1, 1 and 2 ms in each step of about 2 ms.
program farm 4 "$steps if (rank) { work(rank == 3 ? 2000 : 1000); call(\"Send\", \"main+1/worker\", rank == 3 ? 1 : 1001); call(\"Recv\", \"main+1/worker+2\", 2) }
    else for (k = 0; k < 3; k++) { call(\"Recv\", \"main+2/master\", 666); call(\"Send\", \"main+2/master+2\") }"
expect_answer stats "$roles" '[[[0],"master()"],[[1,2,3],"worker()"]]'
expect_answer stats '[.roles[1].efficiency.load_balance, .efficiency.load_balance]' "[0.666667,0.5]"
expect_answer stats '.roles | map(.calls.MPI_Send | [.count, .mean_ns, .min_rank])' "[[60,60000,0],[60,13353333,3]]"
expect_answer stats '.by_rank | map(.role)' "[0,1,1,1]" --by rank
capture dumpi stats .
expect_contains "$output" "the ranks have 2 roles: rank 0 in master(), with 100.0% of the time in MPI; ranks 1-3 in worker(), with 33.4% in MPI"
expect_contains "$output" "the load is uneven among ranks 1-3: rank 3 computes for 40.0 ms, and the mean is 26.7 ms"
expect_match "$output" $'\nRole 1: ranks 1-3 in worker\\(\\)\nOver 40.1 ms: [^\n]* load balance 66.7%'

# One rank in four computes something else, and as much.
program mesh 64 "$steps if (rank % 4 < 3) step(\"main+1/particles\"); else { work(300); halo(\"main+2/mesh\") }"
expect_answer stats '.roles | map([(.ranks | length), .ranks[0], .name])' '[[48,0,"particles()"],[16,3,"mesh()"]]'

# Each four ranks are a program: one in which rank 0 also writes, a chain with ends, one in which even ranks send first,
# and a loop that a compiler has copied for a slow rank.
program alike 16 "k = rank % 4; $steps {
    if (rank < 4) { step(\"main+1\"); work(k ? 0 : 5000); call(k ? \"Send\" : \"Recv\", k ? \"main+2/deliver\" : \"main+3/collect\", k ? 5000 : 1) }
    else if (rank < 8) { if (k) call(\"Recv\", \"main+1/from_left\", 100 * k); work(300); if (k < 3) call(\"Send\", \"main+2/to_right\") }
    else if (rank < 12) { work(300); halo(k % 2 ? \"main+1/odd\" : \"main+2/even\") }
    else { work(k == 1 ? 9000 : 0); step(k == 1 ? \"main+1\" : \"main+2\") } }"
for ranks in 0-3 0-1 4-7 8-11 12-15; do
    expect_answer stats .roles "[]" --ranks $ranks
done

# Without paths, a master is known by its messages, and a program by its name.
program_without_paths bare 4 "$steps for (k = 0; k < (rank < 3 ? 1 : 3); k++) { work(rank < 3 ? 1000 : 10); halo() }"
expect_answer stats "$roles" '[[[0,1,2],null],[[3],null]]'
program_without_paths coupled 3 "print \"property command /opt/\" (rank == 1 ? \"air\" : \"ocean%20-n%20\" rank); $steps step()"
expect_answer stats "$roles" '[[[0,2],"ocean"],[[1],"air"]]'
expect_answer stats .process null

program_without_paths hybrid 2 "print \"property process.use 1000%20\" (rank ? \"3500%204\" : \"1500%202\") \"%20\" (1 + rank) * 1048576; $steps step()"
expect_contains "$(dumpi stats .)" \
    "the run is hybrid: a rank has 2 to 4 busy threads, which use 2.5 cores, and a peak memory of up to 2.0 MiB; the efficiencies are MPI's alone"
expect_answer stats '.by_rank | map([.busy_threads, .process_cpu_ns, .peak_memory_bytes])' "[[2,1500,1048576],[4,3500,2097152]]" --by rank
for command in stats waits; do
    expect_contains "$(dumpi $command .)" ", for MPI alone: parallel efficiency"
done
