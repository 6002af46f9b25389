# shellcheck shell=bash
# What the tests of the imports share. They source this in place of support/test.sh.

# shellcheck source=../tools/helpers.sh
source "$(dirname "$0")/../tools/helpers.sh"

# sample_run: writes the exports' sample to ./t.
sample_run() {
    mkdir t
    scripted_trace t/t 2 <"$TEST_DIR/../convert/sample.script"
}

# try_import SOURCE [OPTION...]: imports it to ./back, and sets `status` and `errors`.
try_import() {
    rm -rf back
    capture dumpi convert --to dumpi "$@" -o back/t
}

# import SOURCE [OPTION...]: the same, which must give a sound trace.
import() {
    try_import "$@"
    expect_equal "$status" 0 "status of the import of $*, which said '$errors'"
    [[ $* == *--ranks* ]] || dumpi check back >check.txt 2>&1 || fail "the import of $*: $(<check.txt)"
}

# refused SOURCE MESSAGE
refused() {
    try_import "$1"
    expect_equal "$status" 1 "status of the import of $1, which said '$errors'"
    expect_contains "$errors" "$2"
    [[ ! -e back ]] || fail "the import of $1 left output behind"
}

# round_trip TRACE FORMAT: every call comes back with every argument and its path.
round_trip() {
    dumpi convert --force --to "$2" "$1" -o "$2"
    import "$2"
    dumpi dump --paths --format jsonl "$1" >before.jsonl
    dumpi dump --paths --format jsonl back >after.jsonl
    expect_same_files after.jsonl before.jsonl
}

# edges TRACE [OPTION...]: its matrix, as FROM>TO:MESSAGES:BYTES.
edges() {
    dumpi matrix --format json "$@" | jq -r '[.edges[] | "\(.from)>\(.to):\(.messages):\(.bytes)"] | join(" ")'
}

# caveats COMMAND: the ids of that analysis's caveats for ./back.
caveats() {
    dumpi "$1" --format json back | jq -r '[.caveats[].id] | join(" ")'
}

# spans [DUMP_OPTION...]: ./back as NAME@START-END, or +REGION@TIME and -REGION@TIME, on one line.
spans() {
    query_trace back 'map(if .call | test("Function_")
        then "\(if .call | test("enter") then "+" else "-" end)\(.name // .args.fn)@\(.start_ns)"
        else "\(.call)@\(.start_ns)-\(if .unfinished then "" else .end_ns end)" end) | join(" ")' "$@"
}

# number BYTES VALUE: big-endian, or little-endian if ORDER is "little".
number() {
    local i
    for ((i = 0; i < $1; i++)); do
        local place=$(($1 - 1 - i))
        [[ ${ORDER:-} != little ]] || place=$i
        printf -v digits %02x $(($2 >> 8 * place & 255))
        printf '%b' "\\x$digits"
    done
}

# heph_event STREAM COUNTER SUBSTREAM START END DESCRIPTION
heph_event() {
    number 4 0xc1fc1fb7
    number 4 $((42 + ${#6}))
    number 4 "$1"
    number 4 "$2"
    number 8 "$3"
    number 8 "$4"
    number 8 "$5"
    number 2 ${#6}
    printf %s "$6"
}
