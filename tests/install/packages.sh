#!/usr/bin/env bash
# The tarball and the .deb work wherever they are unpacked, and the .deb names what it needs.
source "$(dirname "$0")/installation.sh"

# make_package GENERATOR
make_package() {
    enter_directory "$1"
    cpack --config "$TEST_BUILD_DIR/CPackConfig.cmake" -G "$1" -B "$PWD" >/dev/null
    rm -r _CPack_Packages
}

# expect_working_installation PREFIX
expect_working_installation() {
    use_installation "$1"
    expect_whole_installation
    if has_tracer; then
        expect_dumpi_run_traces
    fi
}

make_package TGZ
tar -xzf dumpi-"$TEST_VERSION"-*.tar.gz
expect_working_installation "$(echo "$PWD"/dumpi-*/)."

need_command dpkg-shlibdeps file
make_package DEB
package=$(echo dumpi_"$TEST_VERSION"-*.deb)
dpkg-deb --extract "$package" root
expect_working_installation "$PWD/root/usr"

depends=$(dpkg-deb --field "$package" Depends)
recommends=$(dpkg-deb --field "$package" Recommends)
expect_contains "$depends" libc6
if has_tracer; then
    expect_same_files <(ls root/usr/lib/dumpi) <(ls "$TEST_LIB_DIR/dumpi")
    for library in papi hwloc; do
        expect_lacks "$depends" $library
        have_feature $library || continue
        if [[ $(pkg-config --variable=libdir $library) == /usr/lib/* ]]; then
            expect_contains "$recommends" lib$library
        else
            leave_out "$library is not from a package"
        fi
    done
fi
expect_lacks "$depends $recommends" mpi
