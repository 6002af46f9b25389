if(NOT MPI_C_FOUND)
    return()
endif()

dumpi_add_mpi_program(object_churn object_churn.c)
dumpi_add_shell_test(workload_memory memory.sh LABELS mpi slow)
dumpi_add_shell_test(workload_example example.sh LABELS mpi slow)

# Debian builds the applications for its Open MPI.
if(NOT DUMPI_MPI_FAMILY STREQUAL "openmpi")
    dumpi_add_skip(workload_applications "this needs Open MPI" mpi slow)
    return()
endif()

# The counter takes its list of calls from mpi.h, so that it owes nothing to the tracer's schema.
find_file(DUMPI_MPI_HEADER mpi.h HINTS ${MPI_C_INCLUDE_DIRS} ${MPI_C_COMPILER_INCLUDE_DIRS} REQUIRED)
mark_as_advanced(DUMPI_MPI_HEADER)
file(READ ${DUMPI_MPI_HEADER} header)
string(REGEX MATCHALL "int +PMPI_[A-Za-z0-9_]+ *\\(" calls "${header}")
list(TRANSFORM calls REPLACE "int +P([A-Za-z0-9_]+).*" "COUNTED(int, \\1)")
list(FILTER calls EXCLUDE REGEX "_(c2f|f2c|c2f08|f082c|f2f08|f082f)\\)")
list(REMOVE_DUPLICATES calls)
list(APPEND calls "COUNTED(double, MPI_Wtime)" "COUNTED(double, MPI_Wtick)")
list(JOIN calls "\n" calls)
file(CONFIGURE OUTPUT counted_calls.inc CONTENT "${calls}\n")
add_library(call_counter MODULE call_counter.c)
target_include_directories(call_counter PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(call_counter PRIVATE ${CMAKE_DL_LIBS})

# A preloaded AddressSanitizer starts up inside a newlocale() call of LAMMPS, and leaves the locale lock broken.
dumpi_add_shell_test(workload_lammps lammps.sh PEERS sst LABELS mpi slow)
dumpi_add_shell_test(workload_hpcc hpcc.sh PEERS sst LABELS mpi slow)
dumpi_add_shell_test(workload_scalapack scalapack.sh PEERS sst LABELS mpi slow)
dumpi_add_shell_test(workload_mpi4py mpi4py.sh PEERS sst LABELS mpi)
dumpi_add_shell_test(workload_openfoam openfoam.sh LABELS mpi slow)
