#!/usr/bin/env bash
# dumpi stats --by function, and the functions that findings name, on runs whose samples are known.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

functions='.by_function | map("\(.name) \(.time_ns / 1e6) \(.min_ns / 1e6) \(.max_ns / 1e6) \(.max_rank)") | join(", ")'

# Rank 1 spends most of its time in smooth, but its extra time in refine.
lockstep extra 2 10 "$RELAX" 'phase == 1 ? 0 : rank ? 8000 : 5000' 'phase == 1 ? "" : rank ? "smooth 5;refine 3" : "smooth 5"'
expect_answer stats "$functions" "smooth 100 50 50 0, refine 30 0 30 1" --by function
expect_answer stats "$functions" "smooth 50 50 50 0" --by function --ranks 0
expect_match "$(dumpi stats --by function .)" $'\nsmooth +100 ms +76.9%'
expect_match "$(dumpi stats --by function --format csv . 2>/dev/null)" $'^name,time_ns,.*\nsmooth,100000000,'
expect_match "$(ask waits '.findings[0]')" "^rank 1 computes 30.0 ms longer than the others in relax.*, mostly in refine\(\); it"
expect_answer waits '.causes[0].code | "\(.function) \(.sampled)"' "relax refine"

lockstep everywhere 2 10 "$RELAX" 'phase == 1 ? 0 : 8000' 'phase == 1 ? "" : "smooth 2;look_up 6"'
expect_first stats "75.0% of the computing is in look_up()"
expect_first waits "no recorded call waits for another rank; 75.0% of the computing is in look_up()"

# Over the run, smooth has more than rebuild.
lockstep one_pass 2 20 "$RELAX" 'phase == 1 ? 0 : step == 7 ? 45000 : 5000' 'phase == 1 ? "" : step == 7 ? "smooth 5;rebuild 40" : "smooth 5"'
expect_match "$(ask waits '.findings[0]')" "^pass 8 of 20 in relax.*, mostly in rebuild\(\), on ranks 0-1$"

# Ranks take turns at look_up. That rank 0 has a sample more in smooth is chance.
lockstep in_turn 2 20 "$RELAX" 'phase == 1 ? 0 : rank == step % 2 ? 9000 : 1000' \
    'phase == 1 ? "" : (rank == step % 2 ? "look_up 8;" : "") "smooth " (1 + (!rank && !step))'
expect_answer waits '.causes | map(.code.sampled) | join(" ")' "look_up look_up"

lockstep unsampled 2 10 "$RELAX" 1000
expect_answer stats '.by_function' "[]" --by function
expect_caveats stats no-samples --by function
