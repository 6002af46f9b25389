# Turns the array of growth.sh's samples into Markdown.
include "figures";

def sizes: map(.row) | unique;
def typical($size; $tracer; value): runs($size; $tracer) | map(value) | median;
def both($size; value): "\(typical($size; "none"; value) | whole) / \(typical($size; "dumpi"; value) | whole)";

(["Ranks", (sizes[] | tostring)] | heading),
(["`MPI_Init`, untraced / traced, ms", both(sizes[]; .init_ns / 1e6)] | line),
(["`MPI_Finalize`, untraced / traced, ms", both(sizes[]; .finalize_ns / 1e6)] | line),
(["Memory added to a rank, MiB",
  (sizes[] as $size | (typical($size; "dumpi"; .peak_kib) - typical($size; "none"; .peak_kib)) / 1024 | tenths)] | line),
(["Bytes in a rank's file", (typical(sizes[]; "dumpi"; .bytes) | whole)] | line),
(["Files, of which `.meta`", (sizes[] as $size | "\(typical($size; "dumpi"; .files)), \(typical($size; "dumpi"; .metas))")] | line)
