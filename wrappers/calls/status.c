#include "calls/status.h"

/* MPICH leaves an earlier request's status in that of MPI_Isendrecv, so only what was asked for is known. */
static dumpi_call_status status_of_receive(recording *self, const MPI_Status *status,
                                           const request_facts *asked) {
#if defined(MPICH) || defined(STANDARD_ABI) /* which may be MPICH's */
    if (asked->status_kind == STATUS_OF_EXCHANGE && asked->peer != DUMPI_RANK_NULL)
        return status_remember(self, status,
                               (dumpi_call_status){.bytes = -1, .source = asked->peer, .tag = asked->tag});
#endif
    return status_from_message(self, status, asked->peer);
}

dumpi_call_status status_from_any_request(recording *self, const MPI_Status *status, live_request *known) {
    dumpi_call_status recorded = EMPTY_STATUS;
    int32_t error = status && known && self->call.code ? error_class_of(status->MPI_ERROR) : 0;
    bool has_ended = known && !PEEK(known->idle) && error != DUMPI_ERROR_PENDING;
    if (has_ended && known->facts.persistent && self->call.claims.claiming) {
        POKE(known->idle, true);
        /* Totals that begin later must not count what a record has ended. */
        if (!(self->mode & MODE_TOTALS) && !self->call.muted)
            known->facts.poster = 0;
    }
    if (!status)
        return recorded;
    recorded.error = error;
    recorded.cancelled = has_ended && PEEK(known->cancel_asked) && status_is_cancelled(status);
    if (!has_ended || recorded.cancelled)
        return status_remember(self, status, recorded);
    if (known->facts.status_kind == STATUS_OF_MESSAGE || known->facts.status_kind == STATUS_OF_EXCHANGE) {
        recorded = status_of_receive(self, status, &known->facts);
        recorded.error = error;
        return recorded;
    }
    if (known->facts.status_kind == STATUS_OF_TRANSFER)
        recorded.bytes = status_bytes(status);
    return status_remember(self, status, recorded);
}

static const dumpi_call_status *recalled(recording *self, const MPI_Status *status) {
    const remembered_status *slot = status_memo_slot(self, status);
    bool is_same =
        slot->address == status && slot->source == status->MPI_SOURCE && slot->tag == status->MPI_TAG;
    return is_same ? &slot->recorded : NULL;
}

void status_of_any_requests(recording *self, dumpi_call_status *recorded, const MPI_Status *statuses,
                            int64_t count, const int *indices) {
    const request_claims *claims = &self->call.claims;
    for (int64_t i = 0; i < count; i++) {
        int64_t index = indices ? indices[i] : i;
        live_request *known = (uint64_t)index < (uint64_t)claims->count ? claims->found[index] : NULL;
        dumpi_call_status status =
            status_from_any_request(self, status_is_ignored(statuses) ? NULL : &statuses[i], known);
        if (recorded)
            recorded[i] = status;
    }
}

bool status_of_transfer(recording *self, dumpi_value *value, const MPI_Status *status) {
    dumpi_call_status *recorded = status_values(self, value, status, 1), sized = EMPTY_STATUS;
    if (!recorded)
        return false;
    sized.bytes = status_bytes(status);
    *recorded = status_remember(self, status, sized);
    return true;
}

bool status_of_nothing(recording *self, dumpi_value *value, const MPI_Status *status, int cancelled) {
    dumpi_call_status *recorded = status_values(self, value, status, 1);
    if (!recorded)
        return false;
    const dumpi_call_status *before = recalled(self, status);
    *recorded = before ? *before : EMPTY_STATUS;
    recorded->cancelled = cancelled != 0;
    status_remember(self, status, *recorded);
    return true;
}

bool status_given(recording *self, dumpi_value *value, const MPI_Status *status) {
    dumpi_call_status *recorded = status_values(self, value, status, 1);
    if (!recorded)
        return false;
    const dumpi_call_status *before = recalled(self, status);
    *recorded = before ? *before
                       : (dumpi_call_status){.bytes = status_bytes(status),
                                             .source = (int32_t)native_source(status->MPI_SOURCE),
                                             .tag = (int32_t)native_tag(status->MPI_TAG),
                                             .cancelled = status_is_cancelled(status)};
    recorded->error = 0;
    return true;
}
