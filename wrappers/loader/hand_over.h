/* `dumpi run` cannot see the command line of a launcher that a script starts. Such a launcher may keep the
 * tracer from the ranks, or drop the user's own preload in its favour. */
#ifndef DUMPI_LOADER_HAND_OVER_H
#define DUMPI_LOADER_HAND_OVER_H

/* If this process is such a launcher, replaces it with the forwarder, which starts it again with the options
 * that it needs. Otherwise, or if that fails, it returns. */
void hand_over_launcher(int argc, char **argv);

#endif
