/* Notices each MPI library that the process loads, before the program can call it. */
#ifndef DUMPI_LOADER_WATCH_H
#define DUMPI_LOADER_WATCH_H

/* Deals with the modules that have been loaded since the last call. */
void watch_catch_up(void);

#endif
