# Turns the array of applications.sh's samples into Markdown.
include "figures";

def rows: {hpcc: "HPCC", lmp: "LAMMPS"};

def cell($row; $tracer):
  if measured($row; $tracer) then runs($row; $tracer) | map(.ns / 1e9) | spread(hundredths) else "failed" end;

(["Whole run, s", "Untraced", names[tracers[]]] | heading),
((rows | keys_unsorted[]) as $row | select(measured($row; "none"))
 | [rows[$row], cell($row; "none", tracers[])] | line)
