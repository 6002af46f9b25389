# shellcheck shell=bash
# Keeps the user's settings, and any other installation of dumpi or sst-dumpi, from the tests.

# hide_installations VARIABLE PATTERN: in that search path, a directory with files that match is replaced by one
# with links to its other files.
hide_installations() {
    local -n search_path=$1
    local directories remaining=() directory links IFS=:
    read -ra directories <<<"$search_path"
    for directory in "${directories[@]}"; do
        if compgen -G "$directory/$2" >/dev/null; then
            links=$(mktemp -d "$TEST_SCRATCH/.links.XXXXXX")
            find "$(realpath "$directory")" -mindepth 1 -maxdepth 1 ! -name "$2" -exec ln -st "$links" {} +
            directory=$links
        fi
        remaining+=("$directory")
    done
    search_path=${remaining[*]}
}

unset "${!DUMPI_@}"
[[ ${LD_PRELOAD:-} != *libdumpi* ]] || unset LD_PRELOAD
[[ -z ${LD_LIBRARY_PATH:-} ]] || hide_installations LD_LIBRARY_PATH 'lib*dumpi*'
hide_installations PATH '*dumpi*'
export PATH="$TEST_BUILD_DIR/bin:$TEST_BUILD_DIR/tests/bin:$PATH" LC_ALL=C TZ=UTC
# A sanitizer's report must not pass for a tool's own status 1.
export ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99:print_stacktrace=1 TSAN_OPTIONS=exitcode=99
# Open MPI jobs that start together race for one session directory unless each has its own.
export TMPDIR=$TEST_SCRATCH/.tmp
mkdir "$TMPDIR"
