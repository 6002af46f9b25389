# Turns the array of scale.sh's samples into Markdown.
include "figures";

def seconds: . / 1e6 | if . < 10 then hundredths else tenths end;
def mebibytes: .peak_kib / 1024 | ceil;
def reads_one_rank: .command | IN("dumpi2ascii", "ascii2dumpi");
def calls_read: if reads_one_rank then .calls / .ranks else .calls end;

# These take the samples of one command on one run.
def speed_up: sample("tenth"; "--jobs 1") as $one | if $one then $one.wall_us / sample("tenth"; "").wall_us else null end;
def row: sample("full"; "") as $full
    | ["`\(.[0].command)`",
       if $full then $full | (.wall_us, .cpu_us | seconds), (calls_read / .cpu_us | tenths), "\(mebibytes)"
       else "-", "-", "-", "-" end,
       (growth(.cpu_us) | if . then tenths else "-" end),
       (speed_up | if . then tenths else "-" end),
       (($full // .[0]) | if .bytes > 0 then .bytes / calls_read | if . < 10 then hundredths else whole end else "-" end)]
    | line;

def title: (sample("full"; "") // .[0])
    | "\(.ranks) \(if .run == "killed" then "killed " else "" end)ranks, \(.calls / 1e6 | hundredths) million calls";
def table:
    ([title, "Wall, s", "CPU, s", "Million calls a CPU second", "MiB",
      "Time for 10 times the \(if .[0].run == "long" then "calls" else "ranks" end)", "Speed-up", "Bytes written a call"]
     | heading),
    (in_order(.command)[] as $command | map(select(.command == $command)) | row),
    (.[] | select(.opening_s)
     | "", "The report has \(.bytes / 1e6 | tenths) MB, and opens in \(.opening_s) s of Chromium's CPU time."),
    "";

group_by(.table)[] | table
