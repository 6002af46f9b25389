/* A first, parallel look at all files of a run. tour_survey() is here too. */
#ifndef DUMPI_PASS_SURVEY_H
#define DUMPI_PASS_SURVEY_H

#include "pass/tour.h"
#include <dumpi/resolve.h>

/* As dumpi_atlas_open(), once for a team, whose workers get the atlas too. NULL, with a message, if it fails.
 */
dumpi_atlas *survey_atlas(tour *in);

#endif
