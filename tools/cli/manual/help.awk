# What man.awk and options.awk share: reading the lines of a program's --help.

# Takes a line such as "  -o, --output FILE   write FILE" apart, and returns how many options it has, which may be 0.
# Sets letters[], names[] and values[] from 1, and `meaning`.
function parse_options(line,    count) {
    sub(/^ +/, "", line)
    for (count = 0; match(line, /^(-[A-Za-z], --[a-z][a-z0-9-]*|--[a-z][a-z0-9-]*|-[A-Za-z])/);) {
        count++
        names[count] = substr(line, 1, RLENGTH)
        line = substr(line, RLENGTH + 1)
        letters[count] = names[count] ~ /^--/ ? "" : substr(names[count], 1, 2)
        sub(/^-[A-Za-z](, )?/, "", names[count])
        values[count] = match(line, /^ [A-Z][^ ]*/) ? substr(line, 2, RLENGTH - 1) : ""
        line = substr(line, values[count] == "" ? 1 : RLENGTH + 1)
        sub(/^ +/, "", line)
    }
    meaning = line
    return count
}

# A heading ends in a colon and starts a paragraph, or follows a list.
{
    is_heading = /^[A-Z].*:$/ && previous !~ /^[^ ]/
    if (is_heading)
        section = $0
    else if ($0 == "" && previous ~ /^ /)
        section = ""
    previous = $0
    option_count = /^ +-/ && section !~ /^Examples/ ? parse_options($0) : 0
}
