# Turns the array of applications.sh's samples into Markdown.
include "figures";

def rows: {
  hpcc: "HPCC", lammps: "LAMMPS", small_lammps: "LAMMPS, 108 atoms", scalapack: "ScaLAPACK, 4 ranks",
  openfoam: "OpenFOAM", gromacs: "GROMACS", espresso: "Quantum ESPRESSO", nwchem: "NWChem", mpi4py: "mpi4py and h5py"
};

# Each run against the untraced one of its round, since the machine's speed drifts.
def ratios($row; $tracer):
  runs($row; "none") as $untraced
  | runs($row; $tracer) | map(. as $run | .ns / ($untraced[] | select(.repeat == $run.repeat).ns));

def fastest($row; $tracer): runs($row; $tracer) | map(.ns) | min;

def added($row; $tracer):
  (fastest($row; $tracer) / fastest($row; "none") | percent),
  (ratios($row; $tracer) | (median | percent), (median_interval | if . then map(percent) | join(" to ") else "-" end)),
  (runs($row; $tracer) | map(.bytes) | median / 1e6 | hundredths);

def cells($row; $tracer):
  if measured($row; $tracer) then
    (runs($row; $tracer) | map(.ns) | min, median | seconds),
    if $tracer == "none" then "", "", "", "" else added($row; $tracer) end
  else "failed", "", "", "", "", "" end;

(["Whole run", "Tracer", "Fastest, s", "Median, s", "Added to the fastest, %", "Added in the median round, %",
  "Its 95% interval", "Written, MB"] | heading),
((rows | keys_unsorted[]) as $row | select(measured($row; "none"))
 | ("none", tracers[]) as $tracer | select(runs($row; $tracer) != [])
 | [if $tracer == "none" then rows[$row], "Untraced" else "", names[$tracer] end, cells($row; $tracer)] | line)
