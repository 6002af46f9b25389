#ifndef DUMPI_CONTROL_PCONTROL_H
#define DUMPI_CONTROL_PCONTROL_H

#include "recorder/gate.h"
#include <stdarg.h>

typedef int function_Pcontrol(int level, ...);

/* Records MPI_Pcontrol, hands it on, and acts on it. */
int pcontrol_trace(int level, va_list rest, function_Pcontrol *real, const call_origin *origin);

#endif
