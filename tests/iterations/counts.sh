#!/usr/bin/env bash
# The main loop is the one that its author would count.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

steps='for (s = 0; s < 60; s++)'
# Each is a rank of its own: the count, and the program.
cases=(
    "60 $steps step(\"main+1\")"
    "60 $steps { work(100); call(\"Allreduce\", \"main+1\") }"
    # Inner loops: of varying length, of a few stages, of reductions, and over neighbours.
    "60 $steps { halo(\"main+1\"); solve(\"main+2\", 3 + s * 7 % 11) }"
    "60 $steps { solve(\"main+1\", 3 + s * 7 % 11); call(\"Barrier\", \"main+2\") }"
    "60 $steps { for (k = 0; k < 4; k++) { halo(\"main+1\"); work(200) } call(\"Allreduce\", \"main+2\") }"
    "60 $steps { halo(\"main+1\"); for (k = 0; k < 10; k++) { work(100); call(\"Allreduce\", \"main+2\") } }"
    "60 $steps { work(500); for (k = 0; k < 6; k++) call(\"Send\", \"main+1\") }"
    "60 $steps { call(\"Allreduce\", \"main+1\"); for (k = 0; k < 18; k++) { work(100); halo(\"main+2\") } }"
    # Work every Nth step: before the others, after them, heavier than they, and in place of some of theirs.
    "60 $steps { step(\"main+1\"); if (s % 10 == 0) call(\"Barrier\", \"main+2/output\") }"
    "60 $steps { step(\"main+1\"); if (s % 10 == 9) { work(9000); call(\"Barrier\", \"main+2/output\") } }"
    "60 $steps { if (s % 5 == 0) halo(\"main+1/rebuild\"); step(\"main+2\"); if (s % 20 == 19) call(\"Barrier\", \"main+3\") }"
    "60 $steps { halo(s % 7 && s % 11 ? \"main+1\" : \"main+2/rebuild\"); work(300); call(\"Allreduce\", \"main+3\") }"
    "60 $steps { halo(\"main+1\"); solve(\"main+2\", 3 + s * 7 % 11); if (s % 10 == 9) call(\"Barrier\", \"main+3\") }"
    # The first iteration starts over, and the last leaves in the middle.
    "7 for (s = 0; s < 7; s++) { call(\"Barrier\", \"main+1\"); for (k = 0; k < 1 + !s; k++) { solve(\"main+2\", 4); halo(\"main+3\") }
        if (s < 6) call(\"Allreduce\", \"main+4\") }"
    # A set-up with more calls and more time, and polls.
    "60 for (k = 0; k < 500; k++) call(\"Allreduce\", \"main+1/input\"); work(50000); $steps step(\"main+2\")"
    "60 $steps { step(\"main+1\"); for (k = 0; k < s % 9; k++) { call(\"Iprobe source=-1 tag=0 comm=2 flag=0\", \"main+2\"); call(\"Wtime\", \"main+3\") } }"
    # No main loop: phases, also with one path as in an interpreter, a loop that only sets up, and one that watches the clock.
    "null work(5000); step(\"main+1\"); work(9000); step(\"main+2\"); work(100); step(\"main+3\"); step(\"main+4\")"
    "null for (k = 0; k < 3; k++) { call(\"Barrier\", \"main+1\"); work(5000); for (s = 0; s <= k; s++) call(\"Allreduce\", \"main+\" 2 + k) }"
    "null for (k = 0; k < 100; k++) step(\"main+1\"); work(900000)"
    "null for (k = 0; k < 100; k++) { work(30); call(\"Wtime\", \"main+1\") }"
)
body=""
for rank in "${!cases[@]}"; do
    body+="if (rank == $rank) { ${cases[rank]#* } }"$'\n'
done
program shapes ${#cases[@]} "$body"
for rank in "${!cases[@]}"; do
    expect_equal "$(ask stats .iterations.count --ranks "$rank")" "${cases[rank]%% *}" "iterations of ${cases[rank]#* }"
done
# A step has 300 us of work and three calls of 1 us, and MPI_Init takes 1 us.
expect_answer stats '.iterations | [.usual_ns, .start_ns, .end_ns, .slow_count]' "[303000,1000,18181000,0]" --ranks 0
expect_contains "$(dumpi stats --ranks 0 .)" "the main loop has 60 iterations, of which a usual one takes 303 us"
expect_answer stats .iterations.count 30 --ranks 0 --from 3031us --to 12120us
expect_caveats stats no-iterations --by time --ranks $((${#cases[@]} - 1))

# Times cut a loop with rare output off at both ends. A step takes 101 us.
program cut 1 'for (s = 1; s <= 4000; s++) { work(100); call("Allreduce", "main+1"); if (s % 300 == 0) call("Barrier", "main+2") }'
expect_answer stats .iterations.count 3456 --from 10150us --to 359200us

# A master goes through its loop for each worker, and the workers of a farm share no loop.
program master 4 "$steps { for (k = 0; k < (rank ? 1 : 3); k++) { work(rank ? 500 : 30); halo(rank ? \"main+1\" : \"main+2\") } }"
expect_answer stats .iterations.count 60
program farm 4 'for (s = 0; s < (rank ? 58 + rank : 180); s++) { work(rank ? 500 : 30); halo(rank ? "main+1" : "main+2") }'
expect_answer stats .iterations null

program_without_paths bare 2 "$steps { work(400); for (k = 0; k < 4; k++) halo(); call(\"Allreduce\"); if (s % 10 == 9) call(\"Barrier\") }"
expect_answer stats .iterations.count 60
program_without_paths phases 2 'for (s = 0; s < 4; s++) { work(1000); call("Barrier") }'
expect_answer stats .iterations null
