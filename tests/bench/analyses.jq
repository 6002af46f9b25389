# Turns the array of analyses.sh's samples into Markdown.
include "figures";

def commands: ["stats", "matrix", "waits"];
def cell: "\(map(.calls / .cpu_us) | median | tenths) (\(map(.peak_kib) | max / 1024 | whole) MiB)";

(["Million calls a second (peak memory)", "Ranks", "Million calls", "`\(commands[])`"] | heading),
(group_by([.ranks, .calls, .trace])[] | . as $samples
 | [(.[0] | .trace, "\(.ranks)", (.calls / 1e6 | tenths)),
    (commands[] as $command | $samples | map(select(.command == $command)) | cell)] | line)
