#!/usr/bin/env bash
# The helpers themselves: no way of writing a check passes when the product crashes, and a check left out is a skip.
# shellcheck disable=SC2016 # the lines are for an inner test
source "$(dirname "$0")/test.sh"

# A build whose dumpi does as its argument says.
mkdir -p build/{bin,tests}
cp "$TEST_BUILD_DIR/tests/settings.sh" build/tests
echo 'TEST_FEATURES="zstd;otf2" TEST_SANITIZE=thread' >>build/tests/settings.sh
cat >build/bin/dumpi <<'END'
#!/bin/sh
case $1 in
crash) ulimit -c 0 && kill -SEGV $$ ;;
*) echo "status $1" && exit "$1" ;;
esac
END
chmod +x build/bin/dumpi

# expect_outcome STATUS MESSAGE LINE...: of a test for each LINE.
expect_outcome() {
    local line
    for line in "${@:3}"; do
        printf 'source %q\n%s\ntrue\n' "$TEST_DIR/test.sh" "$line" >inner.sh
        TEST_BUILD_DIR=build capture bash inner.sh
        expect_equal "$status" "$1" "status of '$line', which said '$errors'"
        expect_contains "$output$errors" "$2" "what '$line' said"
    done
}

# Forms in which bash by itself drops the status. `env` stands for any command that is not watched.
for product in "dumpi crash" "dumpi 1" "env dumpi crash"; do
    forms=('expect_lacks "$(@)" x' 'expect_lacks "$(@ 2>/dev/null | sort)" x 2>/dev/null' 'expect_equal "$(@)" "$(@)"'
        'expect_same_files <(@) <(@)' 'f() { local text=$(@); }; f' 'for word in $(@); do :; done'
        'read -r word <<<"$(@)"' '(@; :) & wait' 'expect_lacks "$(@)" x; skip "later"')
    expect_outcome 1 "FAIL: " "${forms[@]//@/$product}"
done
for product in "dumpi crash" "dumpi 1" "with_job_limits dumpi crash"; do
    forms=('@ || echo' '! @' '@ & wait' '@ && fail "it passed"' 'if @; then :; fi' '@ || skip "it is lacking"' 'f() { @ || return 0; }; f'
        '[[ $(@) != x ]] || fail "it said x"' '{ @ | grep -c x || echo; } &>/dev/null')
    expect_outcome 1 "from: " "${forms[@]//@/$product}"
done
expect_outcome 1 "status 139" 'capture dumpi crash' 'capture env dumpi crash' 'exits 1 dumpi crash' \
    'expect_failure 1 "" dumpi crash' 'allowing 1 dumpi crash || echo' 'f() { ! dumpi crash; }; eventually f'
expect_outcome 1 "status 99" 'capture dumpi 99'
expect_outcome 1 "expected 1, got 0" 'echo "$(exits 1 dumpi 0)"'
expect_outcome 1 "deep inside" 'echo "$(fail "deep inside")"' '(expect_equal "deep inside" x) || echo' \
    'fail "deep inside" &>/dev/null'
expect_outcome 1 "status 2" 'expect_equal "$(matching x absent)" ""'

expect_outcome 0 "" 'expect_equal "$(exits 1 dumpi 1 | tr -d " ")" status1' 'capture dumpi 3; expect_output 3 "status 3"' \
    'expect_failure 139 "" dumpi crash' 'expect_equal "$(dumpi 0 | matching -c x)" 0' 'need_feature otf2 zstd; need_command sh'

expect_outcome 77 "SKIP: no-such-program is not installed" 'need_command sh no-such-program; fail "it went on"' \
    'if have_command no-such-program; then fail "it is there"; fi'
expect_outcome 77 "SKIP: the build has no papi" 'need_feature papi; fail "it went on"' 'echo "$(have_feature papi || echo)"'
expect_outcome 77 "SKIP: not with a sanitizer: limits" '! have_no_sanitizer limits || fail "there is none"'
expect_outcome 1 "afterwards" 'leave_out "a part"; fail afterwards'

# Another installation is hidden, and what lies beside it is not.
mkdir -p other/{bin,lib}
touch other/lib/lib{undumpi.so.13,beside.so}
for program in dumpi dumpi-mpi dumpi2ascii beside; do
    cp build/bin/dumpi other/bin/$program
done
PATH=$PWD/other/bin:$PATH LD_LIBRARY_PATH=$PWD/other/lib DUMPI_FILEROOT=x expect_outcome 0 "" \
    'expect_equal "$(type -aP dumpi)" "$TEST_BUILD_DIR/bin/dumpi"' \
    'expect_equal "$(type -P dumpi-mpi dumpi2ascii || echo none) $(beside 0)" "none status 0"' \
    'expect_equal "$(ls "$LD_LIBRARY_PATH")" libbeside.so' 'expect_lacks "$(env)" DUMPI_'
