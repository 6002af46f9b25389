# These compile their own programs, which a sanitized library would need its flags in.
if(DUMPI_SANITIZE)
    dumpi_add_skip(loader "not with a sanitizer: programs built on an installation" mpi)
    return()
endif()

foreach(name IN LISTS DUMPI_TRACERS)
    dumpi_add_shell_test(loader_languages_${name} languages.sh ARGS ${DUMPI_${name}_WRAPPER} LABELS mpi installed)
    dumpi_add_shell_test(loader_ways_${name} ways.sh ARGS ${DUMPI_${name}_WRAPPER} LABELS mpi installed)
endforeach()
foreach(test choice host)
    dumpi_add_shell_test(loader_${test} ${test}.sh LABELS mpi)
endforeach()
dumpi_add_shell_test(loader_adding adding.sh LABELS mpi slow TIMEOUT 600)
