# Follows the calls of threads.c in the trace's order, and counts what is as it should be.

def tally($what): .counts[$what] += 1;

def on_creation($call):
    ($call.args.request | tostring) as $id
    | (if .requests[$id] then tally("request ids shared") else . end)
    | .requests[$id] = $call
    | if $call.call == "MPI_Isend" and .types[$call.args.datatype | tostring] == $call.args.tag % 1000 + 1
        then tally("sends of the right type") else . end;

def on_wait($call):
    ($call.args.request | tostring) as $id
    | .requests[$id] as $made
    | del(.requests[$id])
    | if $made.call == "MPI_Isend" and $made.thread == $call.thread then tally("sends completed by their thread")
    elif $made.call == "MPI_Irecv" and $made.thread != $call.thread
        and $call.args.status == {source: 0, tag: $made.args.tag, bytes: (4 * ($made.args.tag % 1000 + 1))}
    then tally("receives completed by another")
    else tally("wrong completions") end;

reduce inputs as $call ({};
    (if $call.start_ns < .latest[$call.thread] then tally("out of order") else . end)
    | .latest[$call.thread] = $call.end_ns
    | .threads[$call.thread] += 1
    | if $call.call == "MPI_Type_contiguous" then
        ($call.args.newtype | tostring) as $id
        | (if .types[$id] then tally("type ids shared") else . end) | .types[$id] = $call.args.count
    elif $call.call == "MPI_Type_free" then del(.types[$call.args.datatype | tostring])
    elif $call.call == "MPI_Wait" then on_wait($call)
    elif $call.args.request then on_creation($call)
    else . end)
| (.counts | to_entries | sort_by(.key)[] | "\(.value) \(.key)"), "calls by thread: \(.threads)"
