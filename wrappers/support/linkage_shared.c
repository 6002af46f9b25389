#include "support/linkage_shared.h"

#include "support/linkage.h"

tracer_host linkage_host;
const struct tracer *linkage_tracer;

void linkage_start(void) {
    linkage_host.on_start(linkage_tracer);
}

uintptr_t linkage_mpi_address(void) {
    return linkage_host.mpi_address;
}

bool linkage_is_own(const module *asked) {
    return module_spans(asked, (uintptr_t)&linkage_host) || module_spans(asked, linkage_host.loader_address);
}

char *linkage_advice(const symbols *mpi) {
    return linkage_host.advice_for(mpi);
}
