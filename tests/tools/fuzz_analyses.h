/* The part of fuzz_tools that computes and prints the profile, the traffic and the waits. */
#ifndef DUMPI_TESTS_FUZZ_ANALYSES_H
#define DUMPI_TESTS_FUZZ_ANALYSES_H

#include "pass/run_input.h"

void fuzz_analyses(output *out, run_input *in);

#endif
