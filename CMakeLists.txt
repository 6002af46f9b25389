cmake_minimum_required(VERSION 3.18)
project(dumpi VERSION 14.0.0 LANGUAGES C DESCRIPTION "An MPI tracer and its tools")

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(BuildSettings)
include(CTest)

add_subdirectory(common)
add_subdirectory(wrappers)
add_subdirectory(reader)
add_subdirectory(tools)
if(BUILD_TESTING)
    add_subdirectory(tests)
endif()
