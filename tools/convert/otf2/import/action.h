/* What a record of OTF2 says that a call did. */
#ifndef DUMPI_CONVERT_OTF2_IMPORT_ACTION_H
#define DUMPI_CONVERT_OTF2_IMPORT_ACTION_H

#include <stdbool.h>
#include <stdint.h>

typedef enum otf2_action_kind {
    ACTION_SEND,
    ACTION_RECEIVE,
    ACTION_COLLECTIVE,
    ACTION_COMPLETION,
    ACTION_NEW_COMM,
    ACTION_NEW_WINDOW,
    ACTION_ONE_SIDED,
    ACTION_USED
} otf2_action_kind;

typedef struct otf2_action {
    uint8_t kind, operation; /* an otf2_action_kind and an OTF2_CollectiveOp */
    bool is_nonblocking, is_cancelled;
    uint32_t scope; /* a communicator, a window, or undefined */
    uint32_t peer, tag;
    uint64_t sent, received;
    int64_t request; /* our id, or 0 if nothing completes it */
} otf2_action;

#endif
