# Turns the array of overhead.sh's samples into Markdown.
include "figures";

def rows: {
  iprobe: "Iprobe", exchange: "Irecv, Isend, Waitall", allreduce: "Allreduce", pingpong: "Ping-pong, two ranks",
  threads: "Iprobe, two threads", disabled: "Iprobe, disabled", iallreduce: "Iallreduce, Wait",
  fortran: "Iprobe from Fortran", callsites: "Iprobe with call sites", counter: "Iprobe with a PAPI counter"
};
def target_rows: ["iprobe", "exchange", "allreduce"];
def targets: {sst: {aim: 35, least: 25}, eztrace: {aim: 4, least: 3}};

# For each run, how far `value` lies above that of the untraced run of the same round.
def added($row; $tracer; value):
  runs($row; "none") as $untraced
  | runs($row; $tracer)
  | map(.repeat as $repeat | value - ($untraced[] | select(.repeat == $repeat) | value));
def added_ns($row; $tracer): added($row; $tracer; .ns / .calls);

# null where a run failed, or where noise hides the cost.
def geometric_mean($tracer):
  [target_rows[] as $row | if measured($row; $tracer) then added_ns($row; $tracer) | median else 0 end]
  | if min > 0 then map(log) | add / length | exp else null end;

def peak_mib($tracer):
  [(rows | keys[]) as $row | select(measured($row; $tracer)) | added($row; $tracer; .peak_kib) | median / 1024]
  | max;

def fixed_ms($tracer): if measured("empty"; $tracer) then added("empty"; $tracer; .ns) | median / 1e6 else null end;

def cell($row; $tracer):
  if measured($row; $tracer) then added_ns($row; $tracer) | spread(whole)
  elif runs($row; $tracer) == [] then "-"
  else "failed" end;

def judged(holds): if holds then "met" else "missed" end;

def against($peer):
  geometric_mean("dumpi") as $ours | geometric_mean($peer) as $theirs | targets[$peer] as {$aim, $least}
  | "- Against \(names[$peer]): " +
    if $ours and $theirs then
      ($theirs / $ours) as $ratio
      | "1/\($ratio | tenths) of its added time; the aim of 1/\($aim) is \(judged($ratio >= $aim)), "
      + "and the limit of 1/\($least) is \(judged($ratio >= $least))."
    else "not measured." end;

def dumpi_ns($row): select(measured($row; "dumpi")) | added_ns($row; "dumpi") | median;

def other_verdicts:
  (geometric_mean("dumpi") as $ours | geometric_mean("floor") | select($ours and .) | $ours / .
   | "- \(tenths) times the two counter reads; the aim of 2 is \(judged(. <= 2))."),
  (dumpi_ns("threads") / (dumpi_ns("iprobe") | select(. > 0))
   | "- Two threads pay \(tenths) times as much a call as one; the limit of 2 is \(judged(. <= 2))."),
  (dumpi_ns("disabled") | "- A disabled call adds \(tenths) ns; the limit of 5 is \(judged(. < 5)).");

tracers as $tracers
| (["ns added per call", "Untraced call", names[$tracers[]]] | line),
  (["---", "---:", ($tracers[] | "---:")] | line),
  ((rows | keys_unsorted[]) as $row | select(measured($row; "none"))
   | [rows[$row], (runs($row; "none") | map(.loop_ns / .calls) | median | whole), cell($row; $tracers[])] | line),
  (["**Geometric mean of the first three**", "",
    (geometric_mean($tracers[]) | if . then "**\(tenths)**" else "-" end)] | line),
  (["Added to a run without calls, ms", "", (fixed_ms($tracers[]) | if . then whole else "-" end)] | line),
  (["Peak memory added, MiB a rank", "", (peak_mib($tracers[]) | if . then tenths else "-" end)] | line),
  "",
  against(targets | keys_unsorted[]),
  other_verdicts
