#ifndef TESTS_MPI_SITES_LIBRARY_H
#define TESTS_MPI_SITES_LIBRARY_H

__attribute__((visibility("default"))) void in_library(void);

#endif
