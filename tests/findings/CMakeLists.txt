dumpi_add_shell_test(findings_code code.sh)
dumpi_add_shell_test(findings_samples samples.sh)

dumpi_add_shell_test(findings_planted_c planted.sh ARGS c LABELS mpi slow)
dumpi_add_shell_test(findings_planted_cxx planted.sh ARGS c++ LABELS mpi slow)
if(MPI_Fortran_HAVE_F90_MODULE AND CMAKE_Fortran_COMPILER_ID STREQUAL GNU)
    dumpi_add_shell_test(findings_planted_fortran planted.sh ARGS fortran LABELS mpi slow)
elseif(MPI_C_FOUND)
    dumpi_add_skip(findings_planted_fortran "gfortran cannot compile the mpi module" mpi slow)
endif()

# Another test's ranks would outweigh the planted fault.
foreach(language c cxx fortran)
    if(TEST findings_planted_${language})
        set_tests_properties(findings_planted_${language} PROPERTIES RUN_SERIAL ON)
    endif()
endforeach()
