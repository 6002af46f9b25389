# shellcheck shell=bash
# Configures, builds and tests a build directory.

SOURCE_DIR=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../../..")

# show_help: prints the comment at the top of the running script.
show_help() {
    sed -n '2,/^$/s/^# \?//p' "$0"
}

usage_error() {
    echo "$(basename "$0"): $1 (see --help)" >&2
    exit 2
}

# configure_build DIRECTORY [CMAKE_OPTION...]
configure_build() {
    # As variables, these two apply to a new directory only.
    if command -v ninja >/dev/null; then
        export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}
    fi
    if command -v ccache >/dev/null; then
        export CMAKE_C_COMPILER_LAUNCHER=${CMAKE_C_COMPILER_LAUNCHER-ccache}
    fi
    cmake -S "$SOURCE_DIR" -B "$@"
}

# build DIRECTORY [CMAKE_OPTION...]
build() {
    configure_build "$@"
    cmake --build "$1" --parallel "$(nproc)"
}

# run_tests DIRECTORY [CTEST_OPTION...]
run_tests() {
    (cd "$1" && ctest --output-on-failure --no-tests=error --parallel "$(nproc)" "${@:2}")
}

# build_setting DIRECTORY NAME: prints a CMake cache variable.
build_setting() {
    sed -n "s/^$2:[A-Z]*=//p" "$1/CMakeCache.txt"
}
