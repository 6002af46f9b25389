#!/usr/bin/env bash
# ovni traces in each layout and byte order.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"
need_feature jansson

# event LETTERS CLOCK
event() {
    printf '\0%s' "$1"
    number 8 "$2"
}

events() {
    event MUi 100
    event MUI 200
    printf '\x13VYc'
    number 8 250
    number 4 20
    printf 'MS[ is not an event.'
    printf '\x01OB.'
    number 8 260
    printf ab
    event MAg 300
    event MAG 400
    event 'MR[' 500
}

# lay_out LAYOUT: rank 0 of 1 in ./ovni.
lay_out() {
    local process=ovni/loom.n.example/proc.5 place='"rank":0,"nranks":1' file
    rm -rf ovni
    mkdir -p $process
    case $1 in
    bare | 1.0) file=thread.5 ;;
    1.4 | 1.5) file=thread.5.obs ;;
    current) file=thread.5/stream.obs && mkdir $process/thread.5 ;;
    esac
    case $1 in
    1.5) echo "{\"version\":2,$place}" >$process/metadata.json && echo '{"version":2}' >$process/thread.5.json ;;
    current) echo "{\"version\":3,\"ovni\":{$place}}" >$process/thread.5/stream.json ;;
    *) echo "{\"version\":1,$place${2:-}}" >$process/metadata.json ;;
    esac
    { [[ $1 == bare ]] || { printf ovni && number 4 1; } && events; } >$process/$file
}

calls="MPI_Init@100-200 MPI_Allgather@300-400 MPI_Recv@500-"
for ORDER in little big; do
    for layout in 1.4 1.5 current; do
        lay_out $layout
        import ovni
        expect_equal "$(spans)" "$calls" "$layout, $ORDER"
    done
    # M is OpenMP in these, unless dumpi wrote it.
    for layout in bare 1.0; do
        lay_out $layout
        import ovni
        expect_equal "$(spans)" "" "$layout, $ORDER"
        lay_out $layout ',"dumpi":{}'
        import .
        expect_equal "$(spans)" "$calls" "$layout, $ORDER"
    done
done

lay_out current
printf 'heading\n0 n 5000 1.0 12.5\n' >ovni/clock-offsets.txt
import ovni
expect_equal "$(spans --calls Init)" MPI_Init@5100-5200
thread=ovni/loom.n.example/proc.5/thread.5
event 'MS]' 600 >>$thread/stream.obs
refused ovni "thread.5/stream.obs: offset 118: a call is left that was not the last to be entered"
truncate --size -1 $thread/stream.obs
refused ovni "offset 118: the file ends within this event"
echo '{"version":4}' >$thread/stream.json
refused ovni "stream.json: its version is none of 1 to 3"
echo '{"version"' >$thread/stream.json
refused ovni "stream.json: line 2"

rm -r ovni
sample_run
dumpi convert --to ovni t -o ovni
import ovni
summary='map(select(.call | test("Function_") | not) | "\(.rank) \(.thread) \(.call) \(.depth)") | sort'
expect_equal "$(query_trace back "$summary")" "$(query_trace t "$summary")"
expect_equal "$(query_calls back '.end_ns - .start_ns' --calls Recv | xargs)" "500 700"
expect_contains "$(spans --ranks 0)" '+solve "x"@'

# Nothing is made up for the missing arguments.
expect_equal "$(dumpi stats --format json back | jq -c '.calls.MPI_Recv | [.count, .time_ns, .bytes_received]')" "[2,1200,null]"
for command in stats matrix waits; do
    expect_contains "$(caveats $command)" imported "caveats of $command"
done
expect_contains "$(dumpi matrix back)" "the trace does not tell of any"
expect_failure 1 "the source of this import has no arguments" dumpi flatten back -o flat
expect_contains "$(dumpi info back)" "what its ovni source did not tell"
