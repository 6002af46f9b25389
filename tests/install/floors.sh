#!/usr/bin/env bash
# An optional library that is too old turns off its feature, and a required one stops the build with its name.
source "$(dirname "$0")/../support/test.sh"

mkdir -p old/simgrid
echo '#define HWLOC_API_VERSION 0x00010b00' >old/hwloc.h
echo '#define ZSTD_VERSION_NUMBER 10308' >old/zstd.h
echo '#define XXH_VERSION_NUMBER 703' >old/xxhash.h
echo '#define SIMGRID_VERSION 32500' | tee old/simgrid/engine.h >old/simgrid/version.h
touch old/library.so

configure=(cmake -S "$TEST_SOURCE_DIR" -B build "-DCMAKE_C_COMPILER=$TEST_CC" -DBUILD_TESTING=OFF -DDUMPI_FIND_MPIS=OFF)
[[ $TEST_MPICC ]] && configure+=("-DMPI_C_COMPILER=$TEST_MPICC") || configure+=(-DDUMPI_MPI=OFF)
said=$("${configure[@]}" -D{HWLOC,ZSTD,SIMGRID}_{INCLUDE_DIR="$PWD/old",LIBRARY="$PWD/old/library.so"})
expect_contains "$said" "The zstd in $PWD/old is older than 1.4"
expect_contains "$said" "The simgrid in $PWD/old is older than 3.27"
[[ -z $TEST_MPICC ]] || expect_contains "$said" "The hwloc in $PWD/old is older than 2.0"
expect_equal "$(matching -cE 'DUMPI_(HWLOC|ZSTD|SIMGRID)_PATH' build/compile_commands.json)" 0 "files that use them"

expect_failure 1 "older than 0.8" "${configure[@]}" "-DXXHASH_INCLUDE_DIR=$PWD/old"
mkdir libc
printf '#include_next <features.h>\n#undef __GLIBC_MINOR__\n#define __GLIBC_MINOR__ 17\n' >libc/features.h
expect_failure 1 "needs the GNU C library, 2.28 or newer" "${configure[@]}" "-DCMAKE_C_FLAGS=-isystem $PWD/libc"
