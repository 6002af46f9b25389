/* The classes of error codes. MPI_Error_class is no use here: it fails on codes from callbacks, and before
 * MPI_Init it ends the job. */
#ifndef DUMPI_RECORDER_ERROR_CLASS_H
#define DUMPI_RECORDER_ERROR_CLASS_H

#include <stdint.h>

/* Of kind DUMPI_KIND_ERROR. */
int32_t error_class_of(int code);
/* For codes and classes that the program adds. */
void error_class_remember(int code, int error_class);

#endif
