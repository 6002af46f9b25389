/* The messages of which a selection by time has only one end. Readers of OTF2 pair sends with receives by
 * counting, so that end is left out too. */
#ifndef DUMPI_CONVERT_OTF2_EXPORT_HALVES_H
#define DUMPI_CONVERT_OTF2_EXPORT_HALVES_H

#include "convert/partners.h"

/* Where an operation is written. */
typedef enum half_record { HALF_SEND, HALF_RECEIVE_POSTED, HALF_RECEIVE_COMPLETED } half_record;

/* Fills `halves`, a table of its own keys. Prints the error if it returns false. */
bool halves_find(table *halves, const timeline *line);
bool halves_include(const table *halves, const dumpi_operation *op, half_record record);
/* Reading adds to the table. */
void halves_serialise(serialiser *data, table *halves);

#endif
