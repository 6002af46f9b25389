#include "convert/converter.h"

const converter *const converters[] = {
    NULL,
};
