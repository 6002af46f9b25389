/* A name under which sst-dumpi declares parts of this header. */
#include <dumpi/common/io.h>
