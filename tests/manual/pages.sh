#!/usr/bin/env bash
# Every command and classic tool has a man page that formats cleanly and says all that its --help does.
source "$(dirname "$0")/../support/test.sh"
need_command groff

pages=$TEST_BUILD_DIR/share/man/man1

# shown PAGE: as a terminal would, on long lines.
shown() {
    groff -man -ww -Tascii -P-cbou -rLL=1000n "$pages/$1.1" 2>warnings
    expect_equal "$(<warnings)" "" "warnings about $1.1"
}

words_of() {
    tr -cs 'A-Za-z0-9_-' '\n' | sort -u
}

# expect_page PAGE COMMAND...
expect_page() {
    local text example
    text=$(shown "$1")
    expect_match "$text" $'\nNAME\n +'"$1 - [a-z].*SYNOPSIS.*DESCRIPTION.*EXAMPLES.*SEE ALSO"
    expect_equal "$(comm -23 <("${@:2}" --help | grep -vE '^[A-Z][a-z]+:$' | sed 's/^Usage://' | words_of) \
        <(words_of <<<"$text"))" "" "words that $1.1 lacks"
    while read -r example; do
        expect_contains "$text" "$example"
    done < <("${@:2}" --help | sed '1,/^Examples:/d;/^$/,$d')
}

count=0
for command in $(dumpi --help | awk '/^  [a-z]+  / { print $1 }'); do
    expect_page "dumpi-$command" dumpi "$command"
    expect_contains "$(<"$pages/dumpi.1")" "\\fBdumpi\\-$command\\fR(1)"
    count=$((count + 1))
done
for program in "$TEST_BUILD_DIR"/bin/*; do
    [[ $program == */dumpi ]] || expect_page "${program##*/}" "$program"
    count=$((count + 1))
done
expect_equal "$(find "$pages" -type f | wc -l)" "$count" "pages"

expect_match "$(shown dumpi)" "dumpi-run\\(1\\)[[:space:]]+trace a job.*EXIT STATUS.*dumpi2ascii\\(1\\).*dumpi $TEST_VERSION"
expect_match "$(shown dumpi-run)" $'\n +-o, --output FILEROOT\n +start the files\' names'
expect_contains "$(shown dumpi2ascii)" "dumpi2ascii - prints one rank's .bin file in sst-dumpi's text format"$'\n'
