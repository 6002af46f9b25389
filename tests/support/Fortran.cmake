# Fortran is for tests only. Where it works, MPI_Fortran_FOUND is true, MPI::MPI_Fortran exists, and
# MPI_Fortran_HAVE_F77_HEADER, _F90_MODULE and _F08_MODULE say which bindings compile. The standard ABI has none.

if(NOT MPI_C_FOUND OR DUMPI_MPI_FAMILY STREQUAL "abi")
    return()
endif()

include(CheckLanguage)
check_language(Fortran)
dumpi_find_mpi_sibling(MPI_Fortran_COMPILER mpifort mpif90)
if(CMAKE_Fortran_COMPILER AND MPI_Fortran_COMPILER)
    enable_language(Fortran)
    find_package(MPI COMPONENTS C Fortran)
endif()
if(NOT MPI_Fortran_FOUND)
    message(STATUS "No Fortran compiler for this MPI: the Fortran tests are not built")
endif()
