# Turns the array of pauses.sh's samples into Markdown.
include "figures";

def row($title; $row; value):
  [$title, (("none", tracers[]) as $tracer
            | if measured($row; $tracer) then runs($row; $tracer) | map(value) | median | whole else "failed" end)]
  | line;

(["One Iprobe, with its timing", "Untraced", names[tracers[]]] | heading),
row("Median, ns"; "dense"; .median),
row("99.9th percentile, ns"; "dense"; .tail),
row("Longest, µs"; "dense"; .longest / 1000),
row("Median with calls 1 ms apart, ns"; "sparse"; .median)
