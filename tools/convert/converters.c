#include "convert/converter.h"

const converter *const converters[] = {
    &simgrid_converter,
    NULL,
};
