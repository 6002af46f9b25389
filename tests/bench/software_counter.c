/* Preloaded, it gives PAPI the event sde:::bench::ticks, which needs no hardware counter. */

#include <sde_lib.h>

static long long ticks;

__attribute__((constructor)) static void offer_counter(void) {
    papi_sde_register_counter(papi_sde_init("bench"), "ticks", PAPI_SDE_RO | PAPI_SDE_INSTANT,
                              PAPI_SDE_long_long, &ticks);
}
