#!/usr/bin/env bash
# --source copies the lines round a finding, and only from what is a source file.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

source_run
excerpt='.waits.findings[0].source[0]'
report
expect_lacks "$(<page.html)" "line 9"
report --source
expect_equal "$(data "$excerpt | [.file, .after, .before, .first, .changed]")" "[\"$PWD/app.c\",10,12,6,false]"
expect_equal "$(data "$excerpt.lines[]")" "$(sed -n 6,16p app.c)"
expect_lacks "$(<data.json)" "<"

sed -i 's/$/\r/; 13,$d' app.c
truncate --size -2 app.c
report --source
expect_equal "$(data "$excerpt | [.changed, .lines[0], (.lines | length), .lines[-1][:11]]")" '[true,"// line 6",7,"void second"]'

# expect_fault TEXT
expect_fault() {
    report --source
    expect_equal "$(data "$excerpt | [.fault, .lines]")" "[\"$1\",null]"
    rm -f app.c
}

printf '\0' >>app.c
expect_fault "cannot be read as text"
expect_fault "No such file or directory"
mkfifo app.c
expect_fault "not a regular file"
truncate --size 17M app.c
expect_fault "larger than 16 MiB"
seq 20 >notes
ln -s notes app.c
expect_fault "not named as a source file"
