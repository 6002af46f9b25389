# What scale.sh asks of a page's data, in one reading.
def every_third_from($first): .[range($first; length; 3)];
def base64_digit: if . >= 97 then . - 71 elif . >= 65 then . - 65 elif . >= 48 then . + 4 elif . == 43 then 62 else 63 end;

.timeline as $line
| [$line.rows[] | select(.rank > 2)][:4] as $punctual
| {
    calls: $line.calls,
    messages: $line.messages,
    counted_messages: (($line.arrows | length / 6) + ($line.undrawn_messages | add)),
    waits: (.wait_log.waits | length / 7),
    rows: ($line.rows | length),
    mapped_messages: ([.matrices[0].cells | every_third_from(1)] | add),
    late_rank: .waits.causes[0].rank,
    aggregated: ($line.calls_kept < $line.calls),
    only_long_calls: all($punctual[].calls | every_third_from(1); . >= $line.threshold_ns),
    # A row's single calls and its slices together.
    drawn_ns: ([$punctual[] | (.calls | every_third_from(1)), (.strips[] | explode[] | base64_digit * $line.slice_ns / 63)]
        | add / ($punctual | length) | round)
}
