# Turns the array of packing.sh's samples into Markdown.
include "figures";

def workloads: {hpcc: "HPCC", scalapack: "ScaLAPACK", lammps: "LAMMPS", mpi4py: "mpi4py"};
def patterns: {iprobe: "Iprobe", exchange: "Irecv, Isend, Waitall", allreduce: "Allreduce"};
def title: split("-") | workloads[.[0]] + (if .[1] == "sst" then ", traced by sst-dumpi" else "" end);
def traces: [.[] | select(.tracer == "packed" and .stored) | .row];

def shrunk($row; $way): (runs($row; $way)[0] | select(.) | .bytes / .stored | tenths) // "-";
def together($suffix):
  map(select(.tracer == "packed" and .stored and (.row | endswith($suffix))))
  | if . == [] then "-" else (map(.bytes) | add) / (map(.stored) | add) | tenths end;
# The median over the rounds of `combine`, which gets the runs of one round.
def by_round($row; $ways; combine):
  [runs($row; $ways[]) | sort_by(.repeat)] | select(all(. != [])) | transpose | map(combine) | median;
def faster($row; $reader):
  by_round($row; [$reader, "sst"]; (.[0].calls / .[0].cpu_us) / (.[1].calls / .[1].cpu_us)) | tenths;
def added($row; $way): by_round($row; [$way, "none"]; (.[0].cpu_us - .[1].cpu_us) * 1000 / .[0].calls);
def mean_added($way): [added(patterns | keys[]; $way) | log] | add / length | exp;

(select(traces != [])
 | (["Times smaller", "Plain, MB", "`pack`", "to 1 µs", "gzip", "zstd", "xz"] | heading),
   (traces[] as $row
    | [($row | title), (runs($row; "packed")[0].bytes / 1e6 | hundredths),
       shrunk($row; "packed", "rounded", "gzip", "zstd", "xz")] | line),
   "",
   "All together, dumpi's traces are \(together("-dumpi")) times smaller and sst-dumpi's \(together("-sst")).",
   "",
   (["", "`pack`, MB/s", "Iterator, times sst-dumpi", "Callback API, times sst-dumpi"] | heading),
   (traces[] as $row
    | [($row | title), (by_round($row; ["pack"]; .[0].bytes / .[0].cpu_us) | whole),
       (faster($row; "iterator") // "-"), (faster($row; "callbacks") // "-")] | line),
   ""),
(select(measured("packed"; "window"))
 | (["One second out of 2 GB", "All of it, ms", "The second, ms", "Share, %"] | heading),
   (("classic", "packed") as $row
    | [$row, (by_round($row; ["whole"]; .[0].cpu_us / 1000) | whole),
       (by_round($row; ["window"]; .[0].cpu_us / 1000) | tenths),
       (by_round($row; ["window", "whole"]; 100 * .[0].cpu_us / .[1].cpu_us) | hundredths)] | line),
   ""),
(select(measured("iprobe"; "packed"))
 | (["ns of CPU time added per call", "`format classic`", "`format packed`", "Ratio"] | heading),
   ((patterns | keys_unsorted[]) as $row
    | [patterns[$row], (added($row; "classic", "packed") | whole),
       (added($row; "packed") / added($row; "classic") | hundredths)] | line),
   (["**Geometric mean**", (mean_added("classic", "packed") | whole),
     (mean_added("packed") / mean_added("classic") | hundredths)] | line))
