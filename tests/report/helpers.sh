# shellcheck shell=bash
# What the tests of the report share. They source this in place of support/test.sh.

# shellcheck source=../tools/helpers.sh
source "$(dirname "$0")/../tools/helpers.sh"

# shellcheck disable=SC2034 # the tests read it
HOSTILE_NAME='</script><b>&amp;<!--<script>"'

# ring_run NAME RANKS STEPS [SETTING=VALUE...]: moves to a new directory and writes a run of ring.awk to ./t.
ring_run() {
    local setting settings=()
    for setting in "${@:4}"; do
        settings+=(-v "$setting")
    done
    enter_directory "$1"
    mkdir t
    awk -v ranks="$2" -v steps="$3" "${settings[@]}" -f "$TEST_DIR/ring.awk" | scripted_trace t/t "$2"
}

# slow_run: moves to a new directory and writes a run of ring.awk to ./t, with paths and a slow 13th of 20 steps.
slow_run() {
    trace_with_paths slow 4 "$(awk -v ranks=4 -v steps=20 -v paths=1 -v slow_step=13 -f "$TEST_DIR/ring.awk")"
    mkdir run
    mv t-* run
    mv run t
}

# source_run: moves to a new directory and writes a run to ./t, in which rank 1 is slow between lines 10 and 12 of app.c.
source_run() {
    local rank
    need_command nm
    need_feature libdw
    enter_directory source
    mkdir t
    seq --format '// line %g' 20 | sed -e '10c void first(void) { __asm__("nop"); }' -e "11c // ${HOSTILE_NAME}" \
        -e '12c void second(void) { __asm__("nop"); }' >app.c
    touch --date @1 app.c
    "$TEST_CC" -g -shared -fPIC -Wl,--build-id=0xabcd0123 "$PWD/app.c" -o app.so
    for rank in 0 1; do
        printf '%s\n' "rank $rank" Init
        for _ in {1..10}; do
            printf '%s\n' "Barrier comm=2 @in=first @gap=$((rank ? 2000 : 9002000))" \
                "Barrier comm=2 @in=second @gap=$((rank ? 9001000 : 1000)) @ns=$((rank ? 100 : 9000100))"
        done | sed "1s/@gap=[0-9]*//"
        printf '%s\n' "Finalize @gap=$((rank ? 2000 : 9002000))" "end finalize"
    done | awk -v program="$PWD/app.so" -f "$TEST_DIR/../tools/paths.awk" <(nm --defined-only app.so) - | scripted_trace t/t 2
}

# regions_run: moves to a new directory and writes one rank to ./t, with a record each microsecond.
regions_run() {
    enter_directory regions
    mkdir t
    printf '%s\n' "rank 0" "name 1 </script>" "name 2 inner" "name 3 last" Init "Function_enter fn=1" "Function_enter fn=2" \
        "Wtime @repeat=3" "Function_exit fn=1" "Function_enter fn=3" Finalize | scripted_trace t/t 1
}

# report [OPTION...]: writes page.html of ./t, and what it holds to data.json.
report() {
    expect_equal "$(dumpi report --force "$@" t -o page.html)" page.html
    extract_data
}

extract_data() {
    sed -n 's|^<script id="data" type="application/json">\(.*\)</script>$|\1|p' page.html >data.json
}

# data FILTER
data() {
    jq --raw-output --compact-output "$1" data.json
}
