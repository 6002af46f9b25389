# Turns a call's "@FROM-TO" into the distance between starts and the duration that scripted_trace takes.
/^rank / { start = end = 0 }

/^[A-Z]/ {
    from = to = end
    if (match($0, / @[0-9]+-[0-9]+/)) {
        split(substr($0, RSTART + 2, RLENGTH - 2), times, "-")
        from = times[1] * 1000
        to = times[2] * 1000
        sub(/ @[0-9]+-[0-9]+/, "")
    }
    $0 = sprintf("%s @gap=%.0f @ns=%.0f", $0, from - start, to - from)
    start = from
    end = to
}

{ print }
