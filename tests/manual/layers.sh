#!/usr/bin/env bash
# Each folder includes and calls only those that docs/architecture.md lists before it.
source "$(dirname "$0")/../support/test.sh"

need_command nm jq

# Prints the folders of the page's tables, in their order.
documented_folders() {
    awk -F '`' '/^\| Folder in / { parent = $2; next } !/^\|/ { parent = "" } parent && $2 ~ /\/$/ { print parent $2 }' \
        "$TEST_SOURCE_DIR/docs/architecture.md"
}

# Prints "FILE FILE" for each inclusion.
inclusions() (
    local file header root
    cd "$TEST_SOURCE_DIR"
    grep -roP --include '*.[ch]' '^#include "\K[^/"]+/[^"]+' common wrappers reader tools | while IFS=: read -r file header; do
        for root in "${file%%/*}" common wrappers reader tools; do
            [[ ! -f $root/$header ]] || { echo "$file $root/$header" && break; }
        done
    done
)

# Prints "FILE FILE SYMBOL" for each symbol that one object takes from another of its tree. That also finds a function
# which a lower folder declares and a higher one defines. It leaves out the names of MPI and libc that the
# tracer takes over, and those that several files define, such as main.
references() {
    jq --raw-output --arg root "$TEST_SOURCE_DIR/" '.[] | (.file | ltrimstr($root)) as $source
        | select($source | test("^(common|wrappers|reader|tools)/"))
        | "\(.directory)/\(.command | capture(" -o (?<path>[^ ]+)").path) \($source)"' "$TEST_BUILD_DIR/compile_commands.json" >objects
    cut -d ' ' -f 1 objects | xargs nm --extern-only --portability --print-file-name | awk '
        NR == FNR { source[$1 ":"] = $2; next }
        $2 ~ /^([Pp]?(MPI|mpi)_|sigaction$|pthread_sigmask$)/ { next }
        { file = source[$1]; key = substr(file, 1, index(file, "/")) $2 }
        $3 == "U" { used[file " " key] = 1; next }
        $3 != "w" { is_alone = !(key in definer) || definer[key] == file; definer[key] = is_alone ? file : "" }
        END { for (use in used) if (split(use, part, " ") && definer[part[2]]) print part[1], definer[part[2]], part[2] }' objects -
}

# violations FOLDERS USES: prints the uses that the order forbids, and the files of folders that it lacks.
violations() {
    awk 'function place(file, best, folder) {
             for (folder in order) if (index(file, folder) == 1 && length(folder) > length(best)) best = folder
             if (!best) print "undocumented:", file
             return best
         }
         function tree(file) { return substr(file, 1, index(file, "/")) }
         NR == FNR { order[$1] = NR; next }
         { user = place($1); used = place($2) }
         tree($1) != tree($2) && tree($2) != "common/" { print "another tree:", $0; next }
         tree($1) == tree($2) && order[used] > order[user] && index(user, used) != 1 { print "upward:", $0 }' "$1" "$2" | sort -u
}

documented_folders >folders
inclusions >includes
references >calls
while read -r folder; do expect_file "$TEST_SOURCE_DIR/$folder"; done <folders
expect_contains "$(<includes)" "tools/pass/reader.h tools/pass/loop.h"
expect_contains "$(<calls)" "tools/pass/survey.c tools/pass/loop.c tools/loop_run"
expect_equal "$(violations folders includes)" "" "inclusions"
expect_equal "$(violations folders calls)" "" "calls"

# It would notice.
printf '%s\n' "tools/lib/a.c tools/pass/b.h" "tools/lib/a.c reader/file/b.h" "tools/new/a.c tools/lib/b.h" >wrong
expect_equal "$(violations folders wrong | cut -d : -f 1 | xargs)" "another tree undocumented upward upward"

# The page's table of commands is complete, and leads to each command's options.
commands_of() {
    "$1" --help | awk '/^Commands:/ { on = 1; next } !NF { on = 0 } on { print $1 }' | sort | xargs
}

awk -F '`' '/^\| `dumpi [a-z]+` \|/ { print substr($2, 7), $4 ($4 ~ /\/$/ ? "command.c" : ""), ($5 ~ /yes/) }' \
    "$TEST_SOURCE_DIR/docs/architecture.md" | sort >commands
expect_equal "$(cut -d ' ' -f 1 commands | xargs)" "$(commands_of dumpi)" "commands"
while read -r name file _; do
    expect_contains "$(<"$TEST_SOURCE_DIR/tools/$file")" "const command ${name}_command ="
done <commands
! have_command dumpi-mpi || expect_equal "$(awk '$3 { print $1 }' commands | xargs)" "$(commands_of dumpi-mpi)" "commands of dumpi-mpi"
