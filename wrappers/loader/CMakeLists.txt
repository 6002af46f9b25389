# libdumpi.so knows no MPI. Its soname is sst-dumpi's, whose library it replaces.
file(GLOB sources CONFIGURE_DEPENDS *.c)
set(support coverage module notice shell_word symbols)
list(TRANSFORM support REPLACE ".+" "../support/\\0.c")
set(common ${PROJECT_SOURCE_DIR}/common)
set(from_common base/buffer base/error base/file base/source container/launch)
list(TRANSFORM from_common REPLACE ".+" "${common}/\\0.c")
add_library(dumpi SHARED ${sources} ${support} ${from_common})
add_dependencies(dumpi dumpi_common)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(dumpi PROPERTIES SOVERSION 13 VERSION 13.1.0 INSTALL_RPATH "" LINK_DEPENDS ${exports})

file(RELATIVE_PATH prefix_from_libraries ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_PREFIX})
target_compile_definitions(dumpi PRIVATE DUMPI_TRACER_FILE="${tracer_file}" DUMPI_LOADER_SONAME="libdumpi.so.13"
    DUMPI_PREFIX_FROM_LIBRARIES="${prefix_from_libraries}")
target_include_directories(dumpi PRIVATE .. ${common} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/wrappers/include>
    $<BUILD_INTERFACE:${common}/include>
    $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/common/generated>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
# It runs before the sanitizer has started.
if(DUMPI_SANITIZE MATCHES thread)
    target_compile_options(dumpi PRIVATE -fno-sanitize=thread)
endif()
target_link_libraries(dumpi PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
# It changes its own symbols, which a hardened kernel allows only apart from code.
target_link_options(dumpi PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete,-z,separate-code)
install(TARGETS dumpi EXPORT dumpi-targets LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})

# sst-dumpi has a library for each Fortran binding, and its users' link lines name them.
file(MAKE_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
foreach(name libdumpif77.so libdumpif90.so)
    file(CREATE_LINK libdumpi.so ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/${name} SYMBOLIC)
    install(FILES ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/${name} DESTINATION ${CMAKE_INSTALL_LIBDIR})
endforeach()
