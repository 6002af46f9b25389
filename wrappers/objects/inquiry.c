#include "objects/inquiry.h"

#include "codec/constants.h"
#include "natives.h"
#include "objects/comm.h"
#include "objects/world.h"
#include "recorder/store.h"

bool inquiry_applies(dumpi_kind kind, uint64_t handle) {
    return (kind == DUMPI_KIND_COMM && handle != HANDLE(MPI_COMM_NULL)) ||
           (kind == DUMPI_KIND_DATATYPE && handle != HANDLE(MPI_DATATYPE_NULL));
}

static bool ask_type_size(MPI_Datatype type, int64_t *out) {
    MPI_Count size = 0;
#ifdef HAVE_MPI_Type_size_x /* as the older libraries of the family have it too */
    int code = PMPI_Type_size_x(type, &size);
#else
    int code = PMPI_Type_size_c(type, &size);
#endif
    *out = size;
    return code == MPI_SUCCESS && size >= 0;
}

bool inquiry_ask(dumpi_kind kind, uint64_t handle, object_facts *out) {
    if (!inquiry_applies(kind, handle) || !world_is_usable())
        return false;
    if (kind == DUMPI_KIND_DATATYPE)
        return ask_type_size((MPI_Datatype)(uintptr_t)handle, &out->type_size);
    out->comm = comm_of_unknown_origin((MPI_Comm)(uintptr_t)handle);
    return true;
}

static void define_if_classic(recording *self, dumpi_kind kind, int64_t id, uint64_t handle) {
    const constant *named = kind == DUMPI_KIND_DATATYPE ? constant_of(kind, id) : NULL;
    if (!named || named->newer)
        return;
    /* The markers have been removed from MPI, and a library may refuse them. */
    bool is_marker = strcmp(named->name, "MPI_LB") == 0 || strcmp(named->name, "MPI_UB") == 0;
    object_facts facts = {.type_size = 0};
    if (is_marker || inquiry_ask(kind, handle, &facts))
        object_settle(self, kind, handle, &facts);
    /* A second name of one handle has an id too. */
    const object *known = object_known(kind, handle);
    if (known && known->has_facts && known->id != id)
        store_define_datatype(self, id, facts.type_size);
}

void inquiry_define_classic_types(recording *self) {
#define DEFINE(kind, id, handle) define_if_classic(self, kind, id, HANDLE(handle));
    PREDEFINED_OBJECTS(DEFINE)
#undef DEFINE
}
