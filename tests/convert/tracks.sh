#!/usr/bin/env bash
# The exports to Perfetto and to Chrome's JSON.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

events() {
    jq -c "[.traceEvents[] | $1]" chrome
}

sample_run
export_as chrome
expect_equal "$(events 'select(.ph == "X")' | jq length)" 26
expect_equal "$(events 'select(.name == "message") | [.id, .ph, .pid, .ts]' | jq -c 'group_by(.[0]) | map(map(.[1:]) | sort) | sort')" \
    '[[["f",2,3.499],["s",1,3]],[["f",2,6.099],["s",1,4]],[["f",2,9.699],["s",1,9]]]'
expect_equal "$(events 'select(.ph == "M" and .name == "thread_name") | .tid' | jq 'unique | length')" 3 "threads"
expect_equal "$(events 'select(.name == "bytes sent" and .pid == 1) | .args.value')" "[40,52,56,64]"
expect_equal "$(events 'select(.cat == "user") | [.name, .dur]')" '[["solve \"x\"",5],["solve \"x\"",5000003.1]]'
expect_equal "$(events 'select(.name == "MPI_Finalize") | .args' | jq -c sort)" '[{},{"call.unfinished":true}]'
expect_equal "$(events 'select(.args.dest == 77) | .args."call.error"')" '["MPI_ERR_RANK"]'
expect_loaded chrome 26 3

export_as perfetto
expect_loaded perfetto 26 3
if with_peer perfetto; then
    expect_equal "$(ask_perfetto perfetto \
        "select group_concat(a.name || '>' || b.name) from flow join slice a on a.id = slice_out join slice b on b.id = slice_in" \
        "select group_concat(extract_arg(arg_set_id, 'debug.recvcounts')) from slice" \
        "select group_concat(depth) from slice where name = 'MPI_Barrier'" \
        "select group_concat(name) from process where pid" \
        "select '' || max(value) from counter join counter_track t on t.id = track_id where name = 'bytes received'")" \
        "MPI_Send>MPI_Recv,MPI_Isend>MPI_Waitall,MPI_Send>MPI_Recv|[1, 2]|1,2|rank 0 on a.example,rank 1 on b|60.0"
fi

make_trace skewed 2 "rank 0" "Send count=0 datatype=9 dest=1 tag=0 comm=2 @gap=9000" "end finalize" \
    "rank 1" "Recv count=0 datatype=9 source=0 tag=0 comm=2" "end finalize"
TRACE=. export_as chrome
expect_contains "$errors" "they arrive before they are sent: 1"
expect_equal "$(events 'select(.ph == "f")')" "[]"
