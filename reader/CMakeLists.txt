include(Archive)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(undumpi_objects OBJECT ${sources})
target_include_directories(undumpi_objects PUBLIC include PRIVATE .)
target_link_libraries(undumpi_objects PUBLIC dumpi_common)
# C++ simulators throw exceptions through their callbacks.
target_compile_options(undumpi_objects PRIVATE -fexceptions)

# The soname is sst-dumpi's, whose library this one replaces.
add_library(undumpi SHARED $<TARGET_OBJECTS:undumpi_objects>)
set_target_properties(undumpi PROPERTIES SOVERSION 13 VERSION 13.1.0)
target_link_libraries(undumpi PRIVATE dumpi_common -pthread)
target_include_directories(undumpi INTERFACE
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/common/include>
    $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/common/generated>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

dumpi_add_archive(undumpi_static OUTPUT_NAME undumpi OBJECTS undumpi_objects
    EXPORTS "dumpi_*" "dumpio_*" "undumpi_*" "libundumpi_*" "libdumpi_grab_*")

install(TARGETS undumpi EXPORT dumpi-targets LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(DIRECTORY include/dumpi DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
