# After help.awk: turns a program's --help into a man page. `generate` sets name, summary, related, version and
# overview.

function replace(text, old, new,    at, done) {
    for (done = ""; (at = index(text, old)); text = substr(text, at + length(old)))
        done = done substr(text, 1, at - 1) new
    return done text
}

# So that an example can be copied from the page as it stands.
function roff(text) {
    text = replace(replace(text, "\\", "\\e"), "-", "\\-")
    text = replace(replace(replace(text, "'", "\\(aq"), "^", "\\(ha"), "~", "\\(ti")
    return text ~ /^\./ ? "\\&" text : text
}

function bold(text) {
    return "\\fB" roff(text) "\\fR"
}

function add(part, line) {
    parts[part] = parts[part] line "\n"
}

function print_part(part) {
    if (parts[part] != "")
        printf ".SH %s\n%s", part, parts[part]
}

function option_tag(    i, tag) {
    for (i = 1; i <= option_count; i++) {
        tag = tag (i > 1 ? "; " : "") (letters[i] == "" ? "" : bold(letters[i]))
        tag = tag (letters[i] != "" && names[i] != "" ? ", " : "") (names[i] == "" ? "" : bold(names[i]))
        tag = tag (values[i] == "" ? "" : " \\fI" roff(values[i]) "\\fR")
    }
    return tag
}

# A line such as "  ctf       a CTF directory".
function add_entry(part, line,    term, page) {
    sub(/^ +/, "", line)
    term = substr(line, 1, match(line, /  +|$/) - 1)
    page = part == "COMMANDS" ? bold("dumpi-" term) "(1)" : ""
    add(part, ".TP\n" (page != "" && name == "dumpi" ? page : bold(term)))
    if (RLENGTH)
        add(part, roff(substr(line, RSTART + RLENGTH)) (page != "" && name != "dumpi" ? "; see " page : ""))
}

BEGIN { in_usage = 1 }

in_usage && $0 != "" {
    sub(/^(Usage:)? +/, "")
    add("SYNOPSIS", (NR > 1 ? ".br\n" : "") bold(name) roff(substr($0, length(name) + 1)))
    next
}

$0 == "" {
    in_usage = 0
    paragraph = parts["DESCRIPTION"] == "" ? "" : ".PP\n"
    next
}

is_heading {
    if (/^Options?, |^Other options/)
        add("OPTIONS", ".PP\n" roff($0))
    else if (!/^(Options|Commands|Examples):$/)
        add(parts["OPTIONS"] == "" ? "DESCRIPTION" : "OPTIONS", ".PP\n" roff($0))
    next
}

section ~ /^Examples/ {
    add("EXAMPLES", roff(substr($0, 3)))
    next
}

option_count {
    add("OPTIONS", ".TP\n" option_tag() (meaning == "" ? "" : "\n" roff(meaning)))
    next
}

/^ / {
    part = section ~ /^Commands/ ? "COMMANDS" : parts["OPTIONS"] == "" ? "DESCRIPTION" : "OPTIONS"
    if (/^    / && sub(/^ +/, ""))
        add(part, roff($0))
    else
        add_entry(part, $0)
    next
}

{
    if (parts["DESCRIPTION"] != "" && /^TRACE is /)
        paragraph = ".PP\n"
    add("DESCRIPTION", paragraph roff($0))
    paragraph = ""
    prose = prose $0 " "
}

END {
    if (summary == "")
        summary = tolower(substr(prose, 1, 1)) substr(prose, 2, index(prose, ". ") - 2)
    title = replace(name, " ", "-")
    printf ".TH %s 1 \"\" \"%s\" \"dumpi manual\"\n.nh\n.ad l\n", roff(toupper(title)), version
    printf ".SH NAME\n%s \\- %s\n", roff(title), roff(summary)
    print_part("SYNOPSIS")
    print_part("DESCRIPTION")
    print_part("COMMANDS")
    print_part("OPTIONS")
    while (name == "dumpi" && (getline line <overview) > 0)
        print line
    if (parts["EXAMPLES"] != "")
        printf ".SH EXAMPLES\n.nf\n%s.fi\n", parts["EXAMPLES"]
    print ".SH SEE ALSO"
    count = split(related, pages, " ")
    for (i = 1; i <= count; i++)
        print bold(pages[i]) "(1)" (i < count ? "," : "")
    print ".PP\nThe full manual is in \\fIshare/doc/dumpi\\fR of the installation."
}
