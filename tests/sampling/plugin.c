#include "spin.h"

SPINNER(PLUGIN_NAME)
