#!/usr/bin/env bash
# Help, wrong usage, bad files and failed writes, for every tool.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

readers=(info dump check recover hang stats matrix waits)

expect_equal "$(dumpi --version)" "dumpi $TEST_VERSION"
expect_equal "$(dumpi2ascii --version)" "dumpi2ascii $TEST_VERSION"
for name in run flatten replay compare "${readers[@]}"; do
    expect_match "$(dumpi --help)" $'\n'"  $name +[a-z]"
    expect_match "$(dumpi "$name" --help)" "^Usage: dumpi $name .*Examples:.*dumpi $name "
    expect_equal "$(dumpi help "$name")" "$(dumpi "$name" -h)"
    expect_failure 2 "unknown option --colour; see 'dumpi $name --help'" dumpi "$name" --colour
    expect_failure 2 "name a " dumpi "$name"
done
# The manual names every option.
for name in run flatten replay convert compare "${readers[@]}"; do
    for option in $(dumpi "$name" --help | grep -oP '^  (-.,|   ) \K--[a-z]+'); do
        grep -q -e "$option" "$TEST_SOURCE_DIR"/docs/{commands,analysis,convert,compare}.md || fail "the manual lacks $option"
    done
done
expect_failure 2 "Usage: dumpi COMMAND" dumpi
expect_failure 2 "unknown command 'dupm'; did you mean 'dump'?" dumpi dupm
expect_failure 2 "did you mean 'stats'?" dumpi stat
expect_failure 2 "did you mean 'convert'?" dumpi covnrt
expect_failure 2 "unknown command 'trace'; see 'dumpi --help'" dumpi trace
expect_failure 2 "--format takes text|jsonl|csv, not 'xml'" dumpi dump --format xml .
expect_failure 2 "--format needs a value" dumpi dump . --format
expect_failure 2 "--calendar takes no value" dumpi dump --calendar=yes .
expect_failure 2 "--ranks takes a list such as 0,4-7, not '3-1'" dumpi dump --ranks 3-1 .
expect_failure 2 "--from takes a time" dumpi dump --from 3days .
expect_failure 2 "--from 2 is after --to 1" dumpi dump --from 2 --to 1 .
expect_failure 2 "no call is named 'Sned'" dumpi dump --calls Recv,Sned .
expect_failure 2 "name one trace, not both a and b" dumpi info a b
expect_failure 1 "Usage: dumpi2ascii" dumpi2ascii -h
expect_failure 1 "invalid option" dumpi2ascii -Z file
expect_failure 2 "name one rank's .bin file" dumpi2ascii

mkdir nothing
: >empty.bin
: >empty.meta
seq 1000 | tee foreign.bin >foreign.meta
for path in absent.bin absent.meta empty.bin empty.meta foreign.bin foreign.meta nothing; do
    for name in "${readers[@]}"; do
        capture dumpi "$name" "$path"
        expect_equal "$status" 1 "status of $name $path"
        expect_match "$errors" "^dumpi: .*$path" "message of $name $path"
    done
    expect_failure 2 "$path" dumpi2ascii -a "$path"
done
expect_equal "$(files_here)" "empty.bin empty.meta foreign.bin foreign.meta nothing"
expect_failure 1 'bad\x1b[2Jname' dumpi info $'bad\e[2Jname'

make_trace full 1 "rank 0" "Barrier comm=2 @repeat=5000" "end finalize"
to_full_disk() {
    "$@" >/dev/full
}
for name in "${readers[@]}"; do
    expect_failure 1 "cannot write to standard output: No space left" to_full_disk dumpi "$name" .
done
expect_failure 1 "cannot write to standard output" to_full_disk dumpi2ascii t-0000.bin
expect_failure 1 "cannot write to standard output" to_full_disk dumpi --help
expect_failure 1 "File too large" bash -c 'ulimit -f 1; dumpi dump . >text'
