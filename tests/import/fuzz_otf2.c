#include "convert/otf2/export.h"
#include "convert/otf2/export/library.h"
#include "fuzz_sources.h"

#include <dumpi/call.h>
#include <stdlib.h>

enum { RANKS = 2, REGIONS = 24, FIRST_FUNCTION_NAME = 8 };

/* Mostly one that is defined. */
static uint32_t some_id(cursor *from) {
    uint8_t byte = cursor_u8(from);
    return byte < 240 ? byte % 3U : byte < 250 ? byte - 237U : UINT32_MAX - (255U - byte);
}

static uint64_t some_size(cursor *from) {
    uint8_t byte = cursor_u8(from);
    return byte < 192 ? byte : UINT64_MAX >> (byte - 192);
}

static OTF2_FlushType always(void *user, OTF2_FileType type, OTF2_LocationRef location, void *caller,
                             bool is_final) {
    (void)user, (void)type, (void)location, (void)caller, (void)is_final;
    return OTF2_FLUSH;
}

static void define_regions(OTF2_GlobalDefWriter *to, cursor *from) {
    static const char *const names[FIRST_FUNCTION_NAME] = {"",
                                                           "EZTrace finalize",
                                                           "solve",
                                                           OTF2_PROPERTY_LACKS,
                                                           OTF2_PROPERTY_ENDING,
                                                           (OTF2_PROPERTY_UNRECORDED "MPI_Send"),
                                                           OTF2_ATTRIBUTE_UNFINISHED,
                                                           "sends clocks"};
    for (uint32_t id = 0; id < FIRST_FUNCTION_NAME + REGIONS; id++) {
        const dumpi_signature *call =
            dumpi_signature_of(cursor_u16(from) % (id % 2 ? 70U : DUMPI_LABEL_LARGE));
        otf2.GlobalDefWriter_WriteString(to, id,
                                         id < FIRST_FUNCTION_NAME ? names[id]
                                         : call                   ? call->name
                                                                  : "MPI_Waitall");
    }
    for (uint32_t id = 0; id < REGIONS; id++)
        otf2.GlobalDefWriter_WriteRegion(to, id, id ? FIRST_FUNCTION_NAME + id : some_id(from), 0, 0, 0, 0, 0,
                                         0, 0, 0);
    otf2.GlobalDefWriter_WriteAttribute(to, 0, 6, 0, OTF2_TYPE_UINT8);
    otf2.GlobalDefWriter_WriteLocationGroupProperty(to, 0, 3 + some_id(from), OTF2_TYPE_STRING,
                                                    (OTF2_AttributeValue){.stringRef = 7});
}

static void define_scopes(OTF2_GlobalDefWriter *to, cursor *from) {
    const uint64_t all[RANKS] = {0, 1};
    otf2.GlobalDefWriter_WriteGroup(to, 9, 0, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI, 0, RANKS,
                                    all);
    otf2.GlobalDefWriter_WriteGroup(to, 0, 0, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI, 0, RANKS, all);
    otf2.GlobalDefWriter_WriteComm(to, 0, 0, 0, OTF2_UNDEFINED_COMM, 0);
    for (uint32_t id = 1; id < 3; id++) {
        uint32_t picks[] = {some_id(from), some_id(from), some_id(from),
                            some_id(from), some_id(from), cursor_u8(from)};
        const uint64_t members[] = {picks[0], picks[1], picks[2]};
        otf2.GlobalDefWriter_WriteGroup(
            to, id, 0, picks[5] & 16 ? OTF2_GROUP_TYPE_COMM_SELF : OTF2_GROUP_TYPE_COMM_GROUP,
            OTF2_PARADIGM_MPI, picks[5] >> 2 & 1, picks[5] & 3, members);
        if (picks[5] & 8)
            otf2.GlobalDefWriter_WriteInterComm(to, id, 2, id, picks[3], picks[4], 0);
        else
            otf2.GlobalDefWriter_WriteComm(to, id, 2, id, picks[4], 0);
        otf2.GlobalDefWriter_WriteRmaWin(to, id, 0, picks[3], 0);
    }
}

static void write_event(OTF2_EvtWriter *to, OTF2_AttributeList *attributes, uint64_t ns, cursor *from) {
    uint8_t kind = cursor_u8(from), choice = cursor_u8(from);
    uint32_t peer = some_id(from), scope = some_id(from), id = choice % 4U;
    uint64_t bytes = some_size(from);
    if (kind == 255)
        otf2.AttributeList_AddUint8(attributes, 0, 1);
    switch (kind % 16) {
    case 0:
        otf2.EvtWriter_MpiSend(to, attributes, ns, peer, scope, id, bytes);
        break;
    case 1:
        otf2.EvtWriter_MpiRecv(to, attributes, ns, peer, scope, id, bytes);
        break;
    case 2:
        otf2.EvtWriter_MpiIsend(to, attributes, ns, peer, scope, 0, bytes, id);
        break;
    case 3:
        otf2.EvtWriter_MpiIrecv(to, attributes, ns, peer, scope, 0, bytes, id);
        break;
    case 4:
        (choice & 16 ? otf2.EvtWriter_MpiIrecvRequest
                     : otf2.EvtWriter_NonBlockingCollectiveRequest)(to, attributes, ns, id);
        break;
    case 5:
        (choice & 16 ? otf2.EvtWriter_MpiIsendComplete : otf2.EvtWriter_MpiRequestCancelled)(to, attributes,
                                                                                             ns, id);
        break;
    case 6:
        otf2.EvtWriter_MpiCollectiveEnd(to, attributes, ns, choice % 24, scope, peer, bytes, bytes >> id);
        break;
    case 7:
        otf2.EvtWriter_NonBlockingCollectiveComplete(to, attributes, ns, choice / 8, scope, peer, bytes,
                                                     bytes, id);
        break;
    case 8:
        (choice & 16 ? otf2.EvtWriter_CommCreate : otf2.EvtWriter_RmaWinCreate)(to, attributes, ns, scope);
        break;
    case 9:
        otf2.EvtWriter_RmaPut(to, attributes, ns, scope, peer, bytes, id);
        break;
    default:
        (kind % 2 ? otf2.EvtWriter_Leave : otf2.EvtWriter_Enter)(to, attributes, ns, choice % (REGIONS + 1U));
    }
}

void fuzz_write_otf2(const char *directory, cursor choices) {
    static const OTF2_FlushCallbacks flushing = {always, NULL};
    static const char *const creators[] = {"dumpi 14", "Score-P 8", "other"};
    if (!otf2_load(&(dumpi_error){0}))
        abort();
    OTF2_Archive *files =
        otf2.Archive_Open(directory, OTF2_ARCHIVE_NAME, OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
                          OTF2_CHUNK_SIZE_MIN, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    otf2.Archive_SetFlushCallbacks(files, &flushing, NULL);
    otf2.Archive_SetSerialCollectiveCallbacks(files);
    otf2.Archive_SetCreator(files, creators[cursor_u8(&choices) % 3]);
    otf2.Archive_OpenEvtFiles(files);
    OTF2_GlobalDefWriter *definitions = otf2.Archive_GetGlobalDefWriter(files);
    otf2.GlobalDefWriter_WriteClockProperties(definitions, some_size(&choices) << 24, 0, 0, 0);
    define_regions(definitions, &choices);
    define_scopes(definitions, &choices);
    OTF2_AttributeList *attributes = otf2.AttributeList_New();
    for (uint32_t location = 0; location <= RANKS; location++) {
        otf2.GlobalDefWriter_WriteLocation(definitions, location, 0, OTF2_LOCATION_TYPE_CPU_THREAD, 0,
                                           location % RANKS);
        OTF2_EvtWriter *events = otf2.Archive_GetEvtWriter(files, location);
        size_t left_for_others = cursor_left(&choices) / (RANKS + 1) * (RANKS - location);
        for (uint64_t ns = 1; cursor_left(&choices) > left_for_others && !choices.overrun;
             ns += cursor_u8(&choices))
            write_event(events, attributes, ns, &choices);
        otf2.Archive_CloseEvtWriter(files, events);
    }
    otf2.AttributeList_Delete(attributes);
    otf2.Archive_CloseEvtFiles(files);
    otf2.Archive_Close(files);
}
