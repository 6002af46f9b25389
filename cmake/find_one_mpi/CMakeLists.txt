# FindMPI keeps one MPI in a build directory, so each further one is looked at in a directory of its own.
cmake_minimum_required(VERSION 3.18)
project(find_one_mpi LANGUAGES C)

set(MPI_SKIP_GUESSING ON)
set(MPI_ASSUME_NO_BUILTIN_MPI ON)
find_package(MPI REQUIRED COMPONENTS C)
set(found "")
foreach(variable INCLUDE_DIRS COMPILE_DEFINITIONS LIBRARIES LINK_FLAGS)
    string(APPEND found "set(MPI_C_${variable} [=[${MPI_C_${variable}}]=])\n")
endforeach()
file(WRITE ${PROJECT_BINARY_DIR}/found.cmake "${found}")
