# Turns the array of profile.sh's samples into Markdown.
include "figures";

def rows: {
  exchange: "Irecv, Isend, Waitall", paths: "Iprobe from 512 paths", datatype_bcast: "Bcast of short-lived datatypes"
};

in_order(.command) as $commands
| (["A rank's profile, and the median ms to read it", "Million calls", "kB", "`\($commands[])`"] | heading),
  (in_order(.row)[] as $row | map(select(.row == $row))
   | [rows[$row], (.[0] | (.calls / 1e6 | tenths), (.bytes / 1e3 | tenths)),
      ($commands[] as $command | map(select(.command == $command).ns / 1e6) | median | whole)] | line)
