#!/usr/bin/env bash
# Call sites and functions are shown by name, file and line, from the right build alone.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

need_command nm
need_feature libdw

# The label stands where the call returns to, which is already the next line's code.
cat >solver.c <<'C'
void exchange(void) {}
void solve(void) {
    exchange();
    __asm__ volatile(".globl after_call\nafter_call: nop");
}
int main(void) { solve(); }
C
"$TEST_CC" -g -O0 -fPIE -pie -Wl,--build-id=0xabcd0123 solver.c -o solver
"$TEST_CC" -O0 -fPIE -pie -Wl,--build-id=0xabcd0123 solver.c -o bare
site=0x$(nm solver | awk '$3 == "after_call" { sub(/^0+/, "", $1); print $1 }')
function=0x$(nm solver | awk '$3 == "solve" { print $1 }')
here=$PWD

make_trace sites 1 "rank 0" \
    "address 1001 $site $here/solver abcd0123" "address 1002 $function $here/solver abcd0123" \
    "address 1003 $site $here/bare abcd0123" "address 1004 $site $here/solver 99999999" \
    "address 1005 0x40 $here/gone abcd0123" \
    "Function_enter fn=1002" "Barrier comm=2 @site="{1001,1003,1004,1005,1006} "end finalize"

expect_equal "$(query_calls . .name --calls Function_enter)" solve
expect_equal "$(query_trace . '.[1].site' 2>/dev/null)" \
    "{\"function\":\"solve\",\"file\":\"$here/solver.c\",\"line\":3,\"module\":\"$here/solver\",\"offset\":$((site))}"
capture dumpi dump --calls Barrier .
output=$(grep -o ' at .*' <<<"$output")
expect_output 0 " at solve (solver.c:3)" " at solve (bare+$site)" " at solver+$site" " at gone+0x40" " at 0x3ee"
expect_contains "$errors" "solver is shown by its offset: it was rebuilt after the run"
expect_contains "$errors" "gone is shown by its offset: No such file"
