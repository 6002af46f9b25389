#ifndef DUMPI_JOB_MESH_H
#define DUMPI_JOB_MESH_H

#include "container/prologue.h"

/* Sets the mesh of `head` from the settings and its host, or holds a warning. */
void mesh_describe(prologue *head);

#endif
