# Turns the array of samples of scale.sh --meter instructions into Markdown.
include "figures";

# This takes the samples of one command on one run.
def cell: growth(.instructions) | if . then tenths else "-" end;

(["Instructions for 10 times the", "calls", "ranks", "killed ranks"] | heading),
(in_order(.command)[] as $command
 | ["`\($command)`", (("long", "wide", "killed") as $run | map(select(.command == $command and .run == $run)) | cell)]
 | line)
