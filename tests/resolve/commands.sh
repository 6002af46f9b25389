# shellcheck shell=bash
# Every command that reads a run, by a short name, for the test and the benchmark of scale.
# Each reads the run t/t and writes to stdout or into out/.

# shellcheck disable=SC2034 # for those who source this
{
    COMMANDS=(info dump jsonl stats matrix waits report compare check hang flatten pack unpack
        otf2 ctf heph ovni paraver perfetto chrome simgrid import
        dumpi2ascii ascii2dumpi dumpi2dumpi dumpistats dumpi2otf2)
    # The last one finishes the files.
    KILLED_COMMANDS=(info stats waits report check hang recover)
    RESOLVER_WAYS=(resolver-ranks resolver-merged resolver-matched resolver-untimed)
}

# set_command NAME: sets the array `command`.
# shellcheck disable=SC2034
set_command() {
    case $1 in
    info | dump | stats | matrix | waits | check | hang | recover | replay) command=(dumpi "$1" t) ;;
    compare) command=(dumpi compare t t) ;;
    jsonl) command=(dumpi dump --format jsonl t) ;;
    report) command=(dumpi report t -o out/report.html) ;;
    flatten | pack) command=(dumpi "$1" t -o out/t) ;;
    unpack) command=(dumpi unpack in -o out/t) ;;
    import) command=(dumpi convert --to dumpi in/traces.otf2 -o out/t) ;;
    dumpi2ascii) command=(dumpi2ascii t/t-0000.bin) ;;
    ascii2dumpi) command=(ascii2dumpi -o out/t-0000.bin in/text) ;;
    dumpi2dumpi) command=(dumpi2dumpi -I t/t.meta -o out/t) ;;
    dumpistats) command=(dumpistats -b 'init to finalize' -c sends -s all -i t/t.meta -o out/t) ;;
    dumpi2otf2) command=(dumpi2otf2 -i t/t.meta -o out/t) ;;
    resolver-*) command=(read_events "${1#resolver-}" t) ;;
    *) command=(dumpi convert --to "$1" t -o out/t) ;;
    esac
}

# prepare_command NAME: the same, and it writes any other input that the command needs into in/.
prepare_command() {
    set_command "$1"
    case $1 in
    unpack) dumpi pack t -o in/t >/dev/null ;;
    import) dumpi convert --to otf2 t -o in >/dev/null 2>&1 ;;
    ascii2dumpi) mkdir in && dumpi2ascii t/t-0000.bin >in/text ;;
    esac
}

# takes_jobs NAME
takes_jobs() {
    local command
    set_command "$1"
    [[ ${command[0]} == dumpi && $(dumpi "${command[1]}" --help) == *--jobs* ]]
}
