if(NOT TARGET dumpi)
    return()
endif()

find_package(Threads REQUIRED)
add_library(unwinding_clock MODULE unwinding_clock.c)
add_executable(compare_paths compare_paths.c)
target_link_libraries(compare_paths PRIVATE undumpi)

dumpi_add_mpi_program(awkward_stacks awkward_stacks.c odd_frames.c)
target_link_libraries(awkward_stacks PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(awkward_stacks PRIVATE -s -pie)
foreach(name one other)
    add_library(path_plugin_${name} MODULE plugin.c)
    target_compile_definitions(path_plugin_${name} PRIVATE INNER=${name})
endforeach()
# A sanitizer would change the frames that these are about.
set_property(TARGET awkward_stacks unwinding_clock path_plugin_one path_plugin_other APPEND
    PROPERTY COMPILE_OPTIONS -O2 -fPIC -fomit-frame-pointer -fno-sanitize=all -Wno-vla -Wno-alloca)

dumpi_add_shell_test(paths_awkward awkward.sh LABELS mpi)
foreach(name kept languages)
    dumpi_add_shell_test(paths_${name} ${name}.sh LABELS mpi slow)
endforeach()
dumpi_add_shell_test(paths_threads threads.sh LABELS mpi threads)
