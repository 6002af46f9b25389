# Turns the array of overhead.sh's samples into Markdown.
include "figures";

def titles: {
  iprobe: "Iprobe", exchange: "Irecv, Isend, Waitall", allreduce: "Allreduce",
  iallreduce_in_place: "Iallreduce in place, Wait", mean: "**Geometric mean of these four**",
  paths: "Iprobe from 512 paths", allreduce_in_place: "Allreduce in place", iallreduce: "Iallreduce, Wait",
  fortran_iprobe: "Iprobe from Fortran", fortran_allreduce: "Allreduce from Fortran",
  accumulate: "Type_get_true_extent, Accumulate, Win_flush_local",
  get_accumulate: "Type_get_true_extent, Get_accumulate, Win_flush_local",
  put_get: "Put, Win_flush, Get, Win_flush_local", flush_all: "Win_flush_local_all, Win_flush_all",
  datatype: "Type_vector, Type_commit, Type_free",
  datatype_bcast: "Type_match_size, Type_vector, Type_commit, Bcast, Type_free",
  pingpong: "Ping-pong, two ranks", threads: "Iprobe, two threads", disabled: "Iprobe, disabled",
  counter: "Iprobe with a PAPI counter"
};
def main_rows: "iprobe", "exchange", "allreduce", "iallreduce_in_place";

# Each row with the loop of classic C calls that is most like it.
def kin:
  ["iallreduce_in_place", "allreduce"], ["iallreduce_in_place", "exchange"], ["iallreduce", "allreduce"],
  ["allreduce_in_place", "allreduce"], ["fortran_iprobe", "iprobe"], ["fortran_allreduce", "allreduce"],
  (("accumulate", "get_accumulate", "put_get", "datatype", "datatype_bcast") | [., "exchange"]),
  (("flush_all", "paths", "threads") | [., "iprobe"]);

def has_row($row): $row == "mean" or measured($row; "none");
def rows: (titles | keys_unsorted[]) as $row | select(has_row($row)) | $row;

# Measures of cost. They take a traced run and the untraced one of its round, which may have made more calls.
def difference(value): map(value) | .[0] - .[1];
def in_loop: difference(.loop_ns / .calls);
# Only mpiP makes fewer, and its report takes no longer for more, so the end is shared among the full number.
def until_exit: in_loop + difference(.ns - .loop_ns) / .[1].calls;
def bytes: .[0] | .bytes / .calls;

def costs($row; $tracer; cost):
  runs($row; "none") as $untraced
  | runs($row; $tracer) | map(. as $run | [$run, ($untraced[] | select(.repeat == $run.repeat))] | cost);

def median_cost($row; $tracer; cost): if measured($row; $tracer) then costs($row; $tracer; cost) | median else null end;

# Other work on the machine can double a loop's time, and never shortens it.
def fastest($row; $tracer): runs($row; $tracer) | min_by(.loop_ns / .calls);
def least_cost($row; $tracer):
  if measured($row; $tracer) then [fastest($row; $tracer, "none")] | in_loop else null end;

# Means and ratios are null where a run failed, or where noise hides a cost.
def positive: . != null and . > 0;
def geometric_mean: if all(positive) then map(log) | add / length | exp else null end;
def ratio: if all(positive) then .[0] / .[1] else null end;

def figure($row; $tracer; cost):
  if $row == "mean" then [median_cost(main_rows; $tracer; cost)] | geometric_mean
  else median_cost($row; $tracer; cost) end;

def least($row; $tracer):
  if $row == "mean" then [least_cost(main_rows; $tracer)] | geometric_mean else least_cost($row; $tracer) end;

def shown(format): if . then format else "-" end;
def ratio_shown: ratio | shown(if . < 0.1 then (. * 10000 | round) / 10000 | tostring else hundredths end);

def unmeasured($row; $tracer): if runs($row; $tracer) == [] then "-" else "failed" end;

def time_cell($row; $tracer; cost):
  if $row == "mean" then figure($row; $tracer; cost) | shown("**\(tenths)**")
  elif measured($row; $tracer) then costs($row; $tracer; cost) | spread(whole)
  else unmeasured($row; $tracer) end;

def loop_cell($row; $tracer):
  if $row == "mean" then least($row; $tracer) | shown("**\(tenths)**")
  elif measured($row; $tracer) then "\(least($row; $tracer) | whole) (\(figure($row; $tracer; in_loop) | whole))"
  else unmeasured($row; $tracer) end;

def untraced_cell($row): if $row == "mean" then "" else fastest($row; "none") | .loop_ns / .calls | whole end;

def dumpi_over($row; $tracer; cost): [figure($row; "dumpi", $tracer; cost)] | ratio_shown;

def loop_table:
  (["ns added to a call, inside the loop: fastest round (median)", "Untraced call", names[tracers[]]] | heading),
  (rows as $row | [titles[$row], untraced_cell($row), loop_cell($row; tracers[])] | line);

def ratio_table($ours; $whose; $others):
  (["\($whose) added time, divided by that of", names[$others[]]] | heading),
  (rows as $row | [titles[$row], ($others[] as $other | [least($row; $ours, $other)] | ratio_shown)] | line);

def trace_ratios: ratio_table("dumpi"; "dumpi's"; tracers - ["dumpi", "profile"]);

def profile_ratios:
  select(any(.tracer == "profile"))
  | "", ratio_table("profile"; "The profile's"; tracers | map(select(test("^(floor|dumpi|scorep_profile|mpip_.)$"))));

def kin_table:
  (tracers | map(select(IN("dumpi", "profile", "no_paths", "baseline")))) as $ours
  | (["Added time, divided by that of a classic call", names[$ours[]]] | heading),
    (kin as [$row, $classic] | select(has_row($row))
     | ["\(titles[$row]) / \(titles[$classic])",
        ($ours[] as $tracer | [least($row, $classic; $tracer)] | ratio_shown)] | line);

def peak_mib($tracer): [median_cost(rows; $tracer; difference(.peak_kib / 1024))] | max;

def exit_table:
  (["ns added to a call, until the process has ended", names[tracers[]]] | heading),
  ((main_rows, "mean") as $row | [titles[$row], time_cell($row; tracers[]; until_exit)] | line),
  (["dumpi's mean, divided by this", dumpi_over("mean"; tracers[]; until_exit)] | line),
  (["Added to a run without calls, ms", (median_cost("empty"; tracers[]; difference(.ns / 1e6)) | shown(whole))] | line),
  (["Peak memory added, MiB a rank", (peak_mib(tracers[]) | shown(tenths))] | line);

def bytes_table:
  (tracers - ["floor"]) as $writers
  | (["Bytes written a call", names[$writers[]]] | heading),
    ((main_rows, "mean", "paths") as $row | select(has_row($row))
     | [titles[$row], (figure($row; $writers[]; bytes) | shown(tenths))] | line);

loop_table,
(select(measured("iallreduce_in_place"; "sst")) | "", "sst-dumpi records the Wait, but not the Iallreduce."),
"", trace_ratios, profile_ratios, "", kin_table, "", exit_table, "", bytes_table
