# What the summaries of the benchmarks share.

def names: {
  again: "Untraced again", floor: "Two counter reads", dumpi: "dumpi", profile: "dumpi, profile",
  sampled: "dumpi, sampling", polls_all: "dumpi, polls all", no_paths: "dumpi, no paths", baseline: "Earlier dumpi",
  eztrace: "EZTrace", scorep_trace: "Score-P trace", scorep_profile: "Score-P profile",
  mpip_0: "mpiP, no frames", mpip_1: "mpiP, 1 frame", mpip_8: "mpiP, 8 frames", sst: "sst-dumpi"
};

def median: sort | (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2;
def whole: round + 0 | tostring;
def tenths: (. * 10 | round) / 10 + 0 | tostring;
def hundredths: (. * 100 | round) / 100 + 0 | tostring;
def percent: (. - 1) * 100 | tenths | if startswith("-") then . else "+" + . end;
def seconds: (. / 1e6 | round) / 1000 | tostring;
def spread(format): "\(median | format) (\(min | format) to \(max | format))";
# The two of the numbers that enclose the true median with a chance of at least 95%, however they are distributed.
# Fewer than six give null.
def median_interval:
  sort | length as $count
  | [foreach range($count) as $k ({term: pow(0.5; $count), sum: 0};
       {sum: (.sum + .term), term: (.term * ($count - $k) / ($k + 1))}; select(.sum <= 0.025) | $k)] as $tail
  | if $tail == [] then null else [.[$tail[-1]], .[$count - 1 - $tail[-1]]] end;
def in_order(key): reduce (.[] | key) as $name ([]; if index([$name]) then . else . + [$name] end);
def line: "| " + join(" | ") + " |";
def heading: line, (["---", (.[1:][] | "---:")] | line);

# These take the array of all samples.
def tracers: [(names | keys_unsorted[]) as $tracer | select(any(.tracer == $tracer)) | $tracer];
def runs($row; $tracer): map(select(.row == $row and .tracer == $tracer));
def measured($row; $tracer): runs($row; $tracer) | length > 0 and all(.failed | not);

# These take scale.sh's samples of one command on one run.
def sample($size; $options): map(select(.size == $size and .options == $options))[0];
# The factor of a cost for exactly 10 times the calls, or null if the full size was left out.
def growth(cost): sample("full"; "") as $full | sample("tenth"; "") as $tenth
    | if $full then ($full | cost) / ($tenth | cost) * 10 * $tenth.calls / $full.calls else null end;
