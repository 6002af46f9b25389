# Turns the array of exports.sh's samples into Markdown.
include "figures";

def of($format; $ranks): map(select(.format == $format and .ranks == $ranks));
def rate: map(.calls / .cpu_us) | median;

(map(.ranks) | unique) as $sizes
| (reduce .[].format as $format ([]; if index([$format]) then . else . + [$format] end)) as $formats
| (["Format", ($sizes[] | "\(.) ranks: million calls a second", "MiB"), "Bytes a call"] | heading),
  ($formats[] as $format
   | [$format,
      ($sizes[] as $ranks | (of("dump"; $ranks) | rate) as $peer | of($format; $ranks)
       | "\(rate | tenths) (\(rate / $peer | hundredths)×)", (map(.peak_kib) | max / 1024 | whole)),
      (of($format; $sizes[0])[0] | .bytes / .calls | whole)]
   | line),
  "",
  ([$formats[1:][] as $format | $sizes[] as $ranks | of($format; $ranks) | rate] | min
   | "The slowest export does \(hundredths) million calls a second; the target of 1 is \(if . >= 1 then "met" else "missed" end).")
