# Turns the array of sampling.sh's samples into Markdown.
include "figures";

def rows: {computing: "Arithmetic, a call each millisecond", calls: "Nothing but MPI_Allreduce", lammps: "LAMMPS"};

(["One traced rank", "CPU time, s", "Samples", "Added by sampling in the median round, %", "Its 95% interval"] | heading),
(in_order(.row)[] as $row | runs($row; "dumpi") as $plain | runs($row; "sampled")
 | [rows[$row], ($plain | map(.ns) | median | seconds), (map(.samples) | median | whole),
    (map(. as $run | .ns / ($plain[] | select(.repeat == $run.repeat).ns))
     | (median | percent), (median_interval | if . then map(percent) | join(" to ") else "-" end))] | line)
