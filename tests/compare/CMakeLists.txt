foreach(name causes matching scaling regressions)
    dumpi_add_shell_test(compare_${name} ${name}.sh)
endforeach()
dumpi_add_shell_test(compare_browser browser.sh LABELS slow)

if(MPI_C_FOUND)
    # The second has more code before the same functions, so its addresses and lines differ.
    foreach(name changing_program changing_program_rebuilt)
        dumpi_add_mpi_program(${name} changing_program.c)
        target_compile_options(${name} PRIVATE -g -O2)
    endforeach()
    target_compile_definitions(changing_program_rebuilt PRIVATE REBUILT)
    dumpi_add_shell_test(compare_jobs jobs.sh LABELS mpi slow)
endif()
