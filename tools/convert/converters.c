#include "convert/converter.h"

const converter *const converters[] = {
    &otf2_converter,     &ctf_converter,    &heph_converter,    &ovni_converter,  &paraver_converter,
    &perfetto_converter, &chrome_converter, &simgrid_converter, &dumpi_converter, NULL,
};
