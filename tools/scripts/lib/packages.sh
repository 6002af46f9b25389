# shellcheck shell=bash disable=SC2034
# The Debian and Ubuntu packages that dumpi uses, and how to install those that are missing.

BUILD_PACKAGES=(gcc libc6-dev cmake ninja-build pkg-config libxxhash-dev libjansson-dev)
FEATURE_PACKAGES=(libpapi-dev libhwloc-dev libzstd-dev libdw-dev libsimgrid-dev libopen-trace-format2-dev
    libbabeltrace2-dev)
OPEN_MPI_PACKAGES=(libopenmpi-dev openmpi-bin)
MPICH_PACKAGES=(libmpich-dev mpich)
TEST_PACKAGES=(libcmocka-dev jq)
# Without one of these, the tests that need it report a skip.
EXTRA_TEST_PACKAGES=(groff-base g++ gfortran dpkg-dev file lammps lammps-examples hpcc scalapack-mpi-test python3-mpi4py
    openfoam openfoam-examples otf2-tools babeltrace2 eztrace protobuf-compiler slurmctld slurmd slurm-client munge iproute2 valgrind)

# What a package provides may also come from a module system or another distribution.
package_is_present() {
    case $1 in
    gcc | g++ | gfortran | cmake | pkg-config | jq | file | npm | chromium | valgrind) command -v "$1" ;;
    firefox-esr) command -v firefox-esr || command -v firefox ;;
    nodejs) command -v node ;;
    ninja-build) command -v ninja || command -v make ;;
    libc6-dev) cc -E -include stdio.h -x c /dev/null ;;
    libxxhash-dev | libzstd-dev | libdw-dev) pkg-config --exists "${1%-dev}" ;;
    libopen-trace-format2-dev) pkg-config --exists otf2 || command -v otf2-config ;;
    libsimgrid-dev) pkg-config --exists simgrid ;;
    libjansson-dev | libbabeltrace2-dev | libcmocka-dev | libpapi-dev | libhwloc-dev) pkg-config --exists "${1:3:-4}" ;;
    *) [[ $(dpkg-query --show --showformat '${db:Status-Status}\n' "$1") =~ (^|$'\n')installed ]] ;;
    esac &>/dev/null
}

missing_packages() {
    local package
    for package; do
        package_is_present "$package" || echo "$package"
    done
}

as_root() {
    if ((EUID == 0)); then
        "$@"
    else
        sudo "$@"
    fi
}

# Decided once, so that a user without the right to sudo is asked for a password once.
apt_is_usable() {
    if [[ -z ${apt_state:-} ]]; then
        apt_state=unusable
        if command -v apt-get >/dev/null && as_root true 2>/dev/null; then
            apt_state=usable
            # One unreachable source fails the update, yet the others may have all we need.
            as_root apt-get update -qq || true
        fi
    fi
    [[ $apt_state == usable ]]
}

# install_missing PROBLEM PACKAGE...: fails, after printing PROBLEM and the cure, if any stays missing.
install_missing() {
    local missing
    mapfile -t missing < <(missing_packages "${@:2}")
    ((${#missing[@]})) || return 0
    if apt_is_usable; then
        echo "Installing ${missing[*]}" >&2
        as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
            -o DPkg::Lock::Timeout=120 "${missing[@]}" >/dev/null && return
    fi
    printf '%s On Debian or Ubuntu, have an administrator run:\n    apt-get install %s\n' \
        "$1" "${missing[*]}" >&2
    return 1
}

require_packages() {
    install_missing "Cannot go on: packages are missing and could not be installed." "$@" || exit 1
}

want_packages() {
    install_missing "Going on without some optional packages." "$@" || true
}

# require_build_packages [PACKAGE...]: all that a build needs, with Open MPI unless there is an MPI already.
require_build_packages() {
    local mpi=("${OPEN_MPI_PACKAGES[@]}")
    if command -v mpiexec >/dev/null && mpicc -E -include mpi.h -x c /dev/null &>/dev/null; then
        mpi=()
    fi
    require_packages "${BUILD_PACKAGES[@]}" "${mpi[@]}" "$@"
    want_packages "${FEATURE_PACKAGES[@]}"
}
