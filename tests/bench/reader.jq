# Turns the samples of reader.sh into a Markdown table, and gives each reader's lowest ratio.

def median: sort | (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2;
def rounded: if . >= 20 then round elif . >= 2 then . * 10 | round / 10 else . * 100 | round / 100 end;
def row: "| " + join(" | ") + " |";

def title:
    split("-") as [$workload, $tracer]
    | {lammps: "LAMMPS", hpcc: "HPCC", scalapack: "ScaLAPACK", exchange: "Irecv, Isend, Waitall"}[$workload]
      + (if $tracer == "sst" then ", traced by sst-dumpi" else "" end);

# Of one trace's samples: millions of calls a second, by round.
def rates($reader): map(select(.reader == $reader)) | sort_by(.repeat) | map(.calls / .cpu_us);
def ratio($column):
    [rates($column.reader), rates($column.peer)] | select(.[1] != []) | transpose | map(.[0] / .[1]) | median;

[{reader: "iterator", peer: "sst_callbacks", name: "Iterator"},
 {reader: "callbacks", peer: "sst_callbacks", name: "Callback API"},
 {reader: "ascii", peer: "sst_ascii", name: "dumpi2ascii"}] as $ours
| any(.reader == "sst_ascii") as $compared
| ([{reader: "bytes", peer: "sst_callbacks", name: "Bytes alone"}] + $ours + if $compared then [{reader: "sst_callbacks", name: "sst-dumpi's API"},
                              {reader: "sst_ascii", name: "sst-dumpi's dumpi2ascii"}] else [] end) as $columns
| (group_by(.trace) | sort_by(.[0].trace | endswith("-sst"))) as $traces
| (["Million calls a second", $columns[].name] | row),
  (["---", ($columns[] | "---:")] | row),
  ($traces[] | . as $samples
   | [(.[0].trace | title),
      ($columns[] as $column | $samples
       | "\(rates($column.reader) | median | rounded)" + ((ratio($column) | " (\(rounded)×)") // ""))]
   | row),
  (select($compared)
   | "", ($ours[] as $column | ($traces | map(ratio($column)) | min) as $least
          | "- \($column.name): at least \($least | rounded) times sst-dumpi."))
