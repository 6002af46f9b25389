/* What a record of OTF2 says that a call did. */
#ifndef DUMPI_IMPORT_OTF2_DEED_H
#define DUMPI_IMPORT_OTF2_DEED_H

#include <stdbool.h>
#include <stdint.h>

typedef enum otf2_deed_kind {
    DEED_SEND,
    DEED_RECEIVE,
    DEED_COLLECTIVE,
    DEED_COMPLETION,
    DEED_NEW_COMM,
    DEED_NEW_WINDOW,
    DEED_ONE_SIDED,
    DEED_USED
} otf2_deed_kind;

typedef struct otf2_deed {
    uint8_t kind, operation; /* an otf2_deed_kind and an OTF2_CollectiveOp */
    bool is_nonblocking, is_cancelled;
    uint32_t scope; /* a communicator, a window, or undefined */
    uint32_t peer, tag;
    uint64_t sent, received;
    int64_t request; /* our id, or 0 if nothing completes it */
} otf2_deed;

#endif
