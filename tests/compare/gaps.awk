# Turns "@work=NS", the time since the last call's end, into scripted_trace's "@gap", which counts from its start.
function detail(name, otherwise) {
    return match($0, " @" name "=-?[0-9]+") ? substr($0, RSTART + length(name) + 3, RLENGTH - length(name) - 3) : otherwise
}

$1 == "rank" {
    last_ns = 0
}

!/ @work=/ {
    print
    next
}

{
    work = detail("work"); ns = detail("ns"); repeat = detail("repeat", 1)
    gsub(/ @(work|repeat)=-?[0-9]+/, "")
    printf "%s @gap=%.0f\n", $0, last_ns + work
    if (repeat + 0 > 1)
        printf "%s @gap=%.0f @repeat=%d\n", $0, ns + work, repeat - 1
    last_ns = ns
}
