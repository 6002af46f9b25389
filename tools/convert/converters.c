#include "convert/converter.h"

const converter *const converters[] = {
    &ctf_converter,
    &heph_converter,
    &simgrid_converter,
    NULL,
};
