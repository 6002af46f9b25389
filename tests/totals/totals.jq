# What the tests of this suite compare.

# These take the JSON of `dumpi stats`.
def each_row(change): .total |= change | (.calls, .by_rank, .by_thread, .by_site, .by_path) |= map_values(change);
def sorted_tables: map_values(if type == "array" then sort else . end);

# Its tables, without the prose. A counter that has not risen may be listed or not.
def tables:
  {ranks, ranks_read, total, calls, sizes, unrecorded, by_rank, by_thread, by_site, by_path}
  | .by_rank |= map(del(.peak_memory_bytes, .process_cpu_ns))
  | each_row(if .counters then .counters |= with_entries(select(.value != {inside: 0, outside: 0})) else . end);

def figures: tables | sorted_tables;

# A fold has no shortest call, and does not tell which of its gaps came before which calls. The runs differ in what their processes use.
def kept_by_folds:
  del(.process, .by_rank[].peak_memory_bytes, .by_rank[].process_cpu_ns, .roles[]?.process)
  | (.calls, .by_site, .by_path) |= map_values(del(.before_ns, .shortest_ns));

# A gap in which the tracer writes its buffer counts as idle, and runs with and without folds write at different places.
def figures_but_gaps: tables | kept_by_folds | each_row(del(.polling_ns)) | sorted_tables;

# MPICH does not tell how much MPI_Isendrecv has received. A trace finds the matching send, and a profile has only a bound.
def but_isendrecv:
  if any(.calls | keys[]; startswith("MPI_Isendrecv")) then
    (.total, .by_rank[], .calls.MPI_Isendrecv, .calls.MPI_Isendrecv_replace,
     (.by_site[], .by_path[] | select(.call | startswith("MPI_Isendrecv"))) | values) |= del(.bytes_received, .at_most)
  else . end;

# Those that are the same in every run by the real clock.
def counts:
  tables | but_isendrecv
  | ([.total, .calls[], .by_rank[0], .by_thread[0], .by_site[0], .by_path[0] | values | keys[]] | unique
     | map(select(test("_ns$|^(min|max)_rank$|^role$")) | [.])) as $varying
  | each_row(delpaths($varying)) | sorted_tables;

# The same of a program that polls until it succeeds, less the polls that found nothing.
def counts_but_polls:
  (.calls | with_entries(select(.key | IN("MPI_Request_get_status", "MPI_Improbe")))) as $polls
  | counts
  | .calls |= map_values(.count -= .empty_polls | del(.empty_polls))
  | (.by_site, .by_path) |= map(if $polls[.call] then del(.count) else . end)
  | del(.total.count, .by_rank[].count, .by_thread[].count) | sorted_tables;

def traffic: {total, by_kind, edges: (.edges | map(del(.reach)))};

# The rest take the poller's `dumpi stats` with its `ledgers` and `matrix` added, and give a line for each objection.

# {FUNCTION: SUM} of one number in the ledgers' rows.
def summed(number):
  [.ledgers[].rows[]] | group_by(.call) | map({key: .[0].call, value: (map(number) | add)}) | from_entries;

def outside($key; least; most):
  summed(least) as $least | summed(most) as $most | ($least | keys[]) as $call | (.calls[$call][$key] // 0)
  | select(. < $least[$call] or . > $most[$call]) | "\($call): \($key) is \(.), not \($least[$call]) to \($most[$call])";

def differs($what; $found; $wanted): select($found != $wanted) | "\($what): \($found), not \($wanted)";

def message_size: {MPI_Isend: 24, MPI_Sendrecv_replace: 40};

# Whether the tables agree with each other, and the bytes with the calls.
def unlike_sizes:
  (.calls.MPI_Isend.count // 0) as $small | (.calls.MPI_Sendrecv_replace.count // 0) as $large
  | (24 * $small + 40 * $large) as $bytes
  | ((message_size | keys[]) as $call
     | differs("bytes of \($call)"; .calls[$call].bytes_sent // 0; message_size[$call] * (.calls[$call].count // 0))),
    differs("size classes"; [.sizes[] | select(.messages > 0) | [.min_bytes, .messages, .bytes]];
            [[16, $small, 24 * $small], [32, $large, 40 * $large] | select(.[1] > 0)]),
    differs("matrix"; .matrix.total; {messages: ($small + $large), $bytes}),
    (("calls", "by_rank", "by_thread", "by_site", "by_path") as $table | select(.[$table] != [])
     | differs("calls in \($table)"; [.[$table][].count] | add // 0; .total.count));

# Every call that has reached MPI counts, and perhaps one that each thread was about to make.
def unlike_counts:
  outside("count"; .entered; .begun.count), outside("empty_polls"; .returned.empty_polls; .begun.empty_polls),
  unlike_sizes;

def unlike_times: ("time_ns", "cpu_ns") as $key | outside($key; .returned[$key]; .begun[$key]);

# For a file that may lack the last calls, and whose sums may be of different moments.
def beyond_counts:
  outside("count"; 0; .begun.count), outside("bytes_sent"; 0; .begun.count * (message_size[.call] // 0)),
  ((message_size | keys[]) as $call
   | differs("part of a message of \($call)"; (.calls[$call].bytes_sent // 0) % message_size[$call]; 0));
