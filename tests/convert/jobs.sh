#!/usr/bin/env bash
# Files, output, messages and status are the same on one thread as on several.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

# same_on_threads STATUS COMMAND...: it writes to stdout or into ./out, which is left as ./kept.
same_on_threads() {
    local jobs status
    rm -rf kept
    for jobs in 1 5; do
        mkdir out
        status=0
        allowing "$1" "${@:2}" --jobs $jobs >out/stdout 2>out/stderr || status=$?
        expect_equal $status "$1" "status of ${*:2} --jobs $jobs, which said '$(<out/stderr)'"
        [[ $jobs != 1 ]] || mv out kept
    done
    # An OTF2 archive has a random id.
    diff -r --exclude traces.otf2 kept out >&2 || fail "${*:2} differs with --jobs $jobs"
    rm -r out
}

varied_run t
same_on_threads 0 dumpi dump t
expect_equal "$(grep -o 'app[0-9]' kept/stderr | xargs)" "app0 app1 app2"
same_on_threads 0 dumpi info --format json t
same_on_threads 0 dumpistats -i t/t.meta -o out/t -c all -x sends
same_on_threads 0 dumpi2dumpi -v -I t/t.meta -o out/t
expect_equal "$(lines copying kept/stderr)" 6
same_on_threads 0 dumpi convert --to paraver t -o out/t
expect_equal "$(lines ^3: kept/t.prv)" 120 "messages"
for format in perfetto chrome heph ctf ovni otf2; do
    [[ $format != otf2 ]] || have_feature otf2 || continue
    same_on_threads 0 dumpi convert --to $format t -o out/$format
    [[ $format != perfetto && $format != chrome ]] || continue
    mv kept/$format .
    [[ $format != ctf ]] || have_feature babeltrace || continue
    [[ $format != ovni ]] || have_feature jansson || continue
    same_on_threads 0 dumpi convert --to dumpi $format -o out/t
    expect_equal "$(count_calls kept/t.meta --calls Send)" 120 "sends after $format"
done
! have_feature otf2 || same_on_threads 0 dumpi2otf2 -i t/t.meta -o out/t
! have_feature otf2 || same_on_threads 0 dumpi convert --to otf2 --from 10us --until 20ms t -o out/t
expect_failure 2 "--jobs takes a positive number, not '0'" dumpi convert --to ctf --jobs 0 t -o x
expect_failure 3 "--jobs takes a positive number, not 'x'" dumpi2dumpi --jobs x

# The first failure ends an import, and what later ranks have to say goes unsaid.
cat heph heph >twice
same_on_threads 1 dumpi convert --to dumpi twice -o out/t
expect_equal "$(<kept/stderr)" "dumpi: twice: rank 0 is there twice"

# One long rank is divided, and each call and each damaged chunk is met once.
make_trace long 1 "rank 0" "Wtime @repeat=60000" "end finalize"
same_on_threads 0 dumpi dump .
expect_equal "$(awk '{ wrong += $3 != sprintf("0.%06d000", NR - 1) } END { print NR, wrong }' kept/stdout)" "60000 0"
same_on_threads 0 dumpi dump --from 5ms --to 50ms .
expect_equal "$(wc -l <kept/stdout)" 45001
flip_bit t-0000.bin 700000
same_on_threads 1 dumpi dump .
expect_equal "$(lines checksum kept/stderr)" 1
expect_equal "$(wc -l <kept/stdout)" "$(exits 2 dumpi2ascii t-0000.bin 2>/dev/null | grep -c entering)"

# A reader that goes away ends it, even where the signal for that is ignored.
capture bash -c "trap '' PIPE; dumpi dump --jobs 5 . | head -n 1; exit \${PIPESTATUS[0]}"
expect_equal "$status" 1
expect_contains "$errors" "cannot write to standard output: Broken pipe"
