# A sanitized library needs its flags in every program that links it, and is never shipped.
if(DUMPI_SANITIZE)
    dumpi_add_skip(install "not with a sanitizer: installations")
    return()
endif()

dumpi_add_shell_test(install_reader reader.sh)
dumpi_add_shell_test(install_tracer tracer.sh LABELS mpi)
dumpi_add_shell_test(install_packages packages.sh)
dumpi_add_shell_test(install_floors floors.sh LABELS slow)
