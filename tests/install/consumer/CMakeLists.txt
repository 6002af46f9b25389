# A user's project, which the tests copy out of the checkout.
cmake_minimum_required(VERSION 3.18)
project(consumer C)

if(TRACED)
    find_package(dumpi 14 REQUIRED COMPONENTS dumpi)
    find_package(MPI REQUIRED)
    add_executable(barriers barriers.c)
    # MPI comes first on purpose.
    target_link_libraries(barriers PRIVATE MPI::MPI_C dumpi::dumpi)
else()
    find_package(dumpi 14 REQUIRED)
    add_executable(count_records count_records.c)
    target_link_libraries(count_records PRIVATE dumpi::undumpi)
endif()
