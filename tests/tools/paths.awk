# Adds paths to a script for scripted_trace. "@in=main/solve" on a call becomes a path through those functions of
# `program`, whose symbols come first in the input as nm lists them. "solve+2" is another site in a function, and a
# path that begins with "?" is cut. Each rank numbers its frames as it meets them, and has its own load address.
# "sample solve" is a sample in that function, with the details that scripted_trace.c lists; "sample 0" is in none.
NR == FNR {
    for (i = 1; i <= length($1); i++)
        start[$3] = 16 * start[$3] + index("0123456789abcdef", substr($1, i, 1)) - 1
    next
}

function frame_of(caller, place, is_cut,    parts, offset, key) {
    key = caller " " place " " is_cut
    if (key in frames)
        return frames[key]
    offset = split(place, parts, "+") > 1 ? parts[2] : 1
    printf "address %d %d %s abcd0123\n", base + start[parts[1]] + offset, start[parts[1]] + offset, program
    printf "frame %d %d %d %d %d\n", ++frame_count, caller, base + start[parts[1]] + offset, base + start[parts[1]], is_cut
    return frames[key] = frame_count
}

function path_of(text,    names, count, level, is_cut, frame) {
    is_cut = sub(/^\?/, "", text)
    count = split(text, names, "/")
    for (level = 1; level <= count; level++)
        frame = frame_of(frame + 0, names[level], level == 1 && is_cut)
    if (!(frame in paths))
        printf "path %d %d\n", paths[frame] = ++path_count, frame
    return paths[frame]
}

function code_of(name) {
    if (!code_count)
        printf "module %d %s abcd0123\n", base, program
    if (!(name in codes)) {
        printf "code 1 %d %d\n", start[name], start[name]
        codes[name] = ++code_count
    }
    return codes[name]
}

$1 == "sample" && $2 != "0" {
    $2 = code_of($2)
}

$1 == "rank" {
    split("", codes)
    split("", frames)
    split("", paths)
    frame_count = path_count = code_count = 0
    base = 1048576 * (1 + $2 % 1000)
}

{
    for (i = 2; i <= NF; i++)
        if ($i ~ /^@in=/)
            $i = "@path=" path_of(substr($i, 5))
    print
}
