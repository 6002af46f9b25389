/* Follows the one hint that changes how messages match, from info objects to communicators. */
#include "resolve/rank/rank_reader.h"

#include <string.h>

static bool is_about_overtaking(const dumpi_call *call) {
    const dumpi_value *key = dumpi_call_arg(call, "key");
    return key && strcmp(key->text, "mpi_assert_allow_overtaking") == 0;
}

/* What an info object says of it. */
typedef enum hint { HINT_ABSENT, HINT_FALSE, HINT_TRUE } hint;

static hint hint_in(const rank_reader *rank, unsigned param) {
    const hint *found = table_find(&rank->overtaking_infos, TABLE_KEY(call_number(rank->call, param, 0)));
    return found ? *found : HINT_ABSENT;
}

static void set_hint(rank_reader *rank, unsigned param, hint value) {
    table_key key = TABLE_KEY(call_number(rank->call, param, 0));
    if (value)
        *POOL_TABLE_AT(rank_memory(rank), &rank->overtaking_infos, key, hint) = value;
    else
        table_remove(&rank->overtaking_infos, key);
}

/* Before MPI-4 a duplicate has the hints of its parent, and some libraries keep to that. */
static void take_for_comm(rank_reader *rank, membership *made, unsigned info) {
    const dumpi_signature *signature = rank->call->signature;
    if (made && info == NO_PARAM)
        made->allows_overtaking =
            signature->pattern == DUMPI_PATTERN_COPY && rank->subject->allows_overtaking;
    else if (hint_in(rank, info) && (made || signature->label == DUMPI_CALL_Comm_set_info))
        (made ? made : rank->subject)->allows_overtaking = hint_in(rank, info) == HINT_TRUE;
}

void hints_take(rank_reader *rank, membership *made) {
    const dumpi_call *call = rank->call;
    unsigned label = call->signature->label, info = param_of_kind(call->signature, DUMPI_KIND_INFO, 0);
    if (call->error_class)
        return;
    if (label == DUMPI_CALL_Info_set || label == DUMPI_CALL_Info_delete) {
        const dumpi_value *value = dumpi_call_arg(call, "value");
        if (is_about_overtaking(call))
            set_hint(rank, info,
                     !value                                 ? HINT_ABSENT
                     : strcasecmp(value->text, "true") == 0 ? HINT_TRUE
                                                            : HINT_FALSE);
    } else if (label == DUMPI_CALL_Info_dup) {
        set_hint(rank, param_of_kind(call->signature, DUMPI_KIND_INFO, 1), hint_in(rank, info));
    } else if (info != NO_PARAM && call->signature->params[info].flags & DUMPI_PARAM_OUTPUT) {
        set_hint(rank, info, rank->subject->allows_overtaking ? HINT_TRUE : HINT_ABSENT);
    } else if (rank->subject != &rank->nowhere || made) {
        take_for_comm(rank, made, info);
    }
}
