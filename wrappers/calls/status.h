/* Records statuses, with fixed values where MPI defines none. The status_of_ functions are named in the
 * schema, and return whether there is a status to record. */
#ifndef DUMPI_CALLS_STATUS_H
#define DUMPI_CALLS_STATUS_H

#include "natives.h"
#include "objects/request.h"
#include "recorder/error_class.h"

#define EMPTY_STATUS ((dumpi_call_status){.source = DUMPI_RANK_ANY, .tag = DUMPI_TAG_ANY})

/* The portable queries cost more than all the rest of a record. */
#if defined(HAVE_STATUS_ucount)
SPECIALIZED int64_t status_bytes(const MPI_Status *status) {
    return (int64_t)status->_ucount;
}

SPECIALIZED bool status_is_cancelled(const MPI_Status *status) {
    return status->_cancelled != 0;
}
#elif defined(HAVE_STATUS_count_hi_and_cancelled)
SPECIALIZED int64_t status_bytes(const MPI_Status *status) {
    return (int64_t)((uint64_t)((unsigned)status->count_hi_and_cancelled >> 1) << 32 |
                     (unsigned)status->count_lo);
}

SPECIALIZED bool status_is_cancelled(const MPI_Status *status) {
    return status->count_hi_and_cancelled & 1;
}
#else
static inline int64_t status_bytes(const MPI_Status *status) {
    MPI_Count bytes = 0;
    PMPI_Get_elements_x(status, MPI_BYTE, &bytes);
    return bytes;
}

static inline bool status_is_cancelled(const MPI_Status *status) {
    int cancelled = 0;
    PMPI_Test_cancelled(status, &cancelled);
    return cancelled != 0;
}
#endif

SPECIALIZED bool status_is_ignored(const MPI_Status *status) {
    return (uintptr_t)status <= 1 || status == MPI_STATUS_IGNORE;
}

SPECIALIZED bool status_is_wanted(const recording *self) {
    return (self->call.mask & DUMPI_HAS_STATUSES) && !self->call.muted;
}

/* Room for statuses that the program ignores. */
HELPER MPI_Status *status_room(recording *self, MPI_Status *given, const MPI_Status *ignore, int64_t count) {
    if (given != ignore || !status_is_wanted(self) || count <= 0 || count > LIMIT_VECTOR)
        return given;
    MPI_Status *room = recording_scratch(self, (size_t)count * sizeof *room);
    return LIKELY(room) ? room : given;
}

/* NULL if they are not to be recorded. */
SPECIALIZED dumpi_call_status *status_values(recording *self, dumpi_value *value, const MPI_Status *statuses,
                                             int64_t count) {
    if (UNLIKELY(status_is_ignored(statuses) || !status_is_wanted(self) || count <= 0))
        return NULL;
    dumpi_call_status *values = recording_scratch(self, (size_t)count * sizeof *values);
    *value = (dumpi_value){count, .statuses = values};
    return values;
}

SPECIALIZED remembered_status *status_memo_slot(recording *self, const MPI_Status *status) {
    return &self->statuses.slots[hash_low_half((uintptr_t)status, STATUS_MEMO_BITS)];
}

/* For a status whose fields are not to be believed. */
SPECIALIZED dumpi_call_status status_remember(recording *self, const MPI_Status *status,
                                              dumpi_call_status recorded) {
    if ((uintptr_t)status - (uintptr_t)self->scratch >= self->scratch_capacity)
        *status_memo_slot(self, status) =
            (remembered_status){status, status->MPI_SOURCE, status->MPI_TAG, recorded};
    return recorded;
}

/* MPICH 4.0 reports source 0 for a receive from MPI_PROC_NULL, so go by what was asked for. */
SPECIALIZED dumpi_call_status status_from_message(recording *self, const MPI_Status *status, int64_t source) {
    if (UNLIKELY(source == DUMPI_RANK_NULL))
        return status_remember(self, status,
                               (dumpi_call_status){.source = DUMPI_RANK_NULL, .tag = DUMPI_TAG_ANY});
    status_memo_slot(self, status)->address = NULL;
    return (dumpi_call_status){
        .bytes = status_bytes(status), .source = status->MPI_SOURCE, .tag = status->MPI_TAG};
}

HELPER bool status_of_message(recording *self, dumpi_value *value, const MPI_Status *status, int64_t source) {
    dumpi_call_status *recorded = status_values(self, value, status, 1);
    if (LIKELY(recorded))
        *recorded = status_from_message(self, status, source);
    return recorded != NULL;
}

/* `known` is NULL for a null request. It marks a persistent request as idle again; `status` may be NULL. */
dumpi_call_status status_from_any_request(recording *self, const MPI_Status *status, live_request *known);

/* For a call that has failed, or whose statuses are not recorded. `recorded` may be NULL. */
void status_of_any_requests(recording *self, dumpi_call_status *recorded, const MPI_Status *statuses,
                            int64_t count, const int *indices);

/* `indices` say which of the call's requests the statuses belong to; NULL if they are in order. */
HELPER bool status_of_requests(recording *self, dumpi_value *value, const MPI_Status *statuses, int64_t count,
                               const int *indices) {
    live_request *const *found = self->call.claims.found;
    const int64_t claimed = self->call.claims.count;
    dumpi_call_status *recorded = status_values(self, value, statuses, count);
    if (count <= 0)
        return false;
    if (UNLIKELY(!recorded || self->call.code || (!indices && count > claimed))) {
        status_of_any_requests(self, recorded, statuses, count, indices);
        return recorded != NULL;
    }
    for (int64_t i = 0; i < count; i++) {
        live_request *known = !indices                                   ? found[i]
                              : (uint64_t)indices[i] < (uint64_t)claimed ? found[indices[i]]
                                                                         : NULL;
        if (UNLIKELY(!known || known->facts.persistent || PEEK(known->cancel_asked)))
            recorded[i] = status_from_any_request(self, &statuses[i], known);
        else if (known->facts.status_kind == STATUS_OF_MESSAGE)
            recorded[i] = status_from_message(self, &statuses[i], known->facts.peer);
        else if (LIKELY(known->facts.status_kind == STATUS_OF_NOTHING))
            recorded[i] = status_remember(self, &statuses[i], EMPTY_STATUS);
        else
            recorded[i] = status_from_any_request(self, &statuses[i], known);
    }
    return true;
}

/* Only the size is defined. */
bool status_of_transfer(recording *self, dumpi_value *value, const MPI_Status *status);
bool status_of_nothing(recording *self, dumpi_value *value, const MPI_Status *status, int cancelled);
/* One that the program passes in. */
bool status_given(recording *self, dumpi_value *value, const MPI_Status *status);

#endif
