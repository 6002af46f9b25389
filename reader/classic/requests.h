/* Keeps requests that no classic call has made out of the calls that name them. */
#ifndef DUMPI_CLASSIC_REQUESTS_H
#define DUMPI_CLASSIC_REQUESTS_H

#include "classic/stand_in.h"

/* Notes the request that `call` made. NULL if it made none, or without memory. */
note *requests_hide(stand_ins *state, const dumpi_call *call);

/* Follows a call of a classic function. True if it has to change: then what replaces it is in the queue. */
bool requests_rewrite(stand_ins *state, const dumpi_call *call);

#endif
