/* The OTF2 library, loaded only when it is needed, so that `dumpi` runs where it is not installed. */
#ifndef DUMPI_CONVERT_OTF2_EXPORT_LIBRARY_H
#define DUMPI_CONVERT_OTF2_EXPORT_LIBRARY_H

#include "lib/message.h"
#include <otf2/otf2.h>
#include <stdbool.h>

// clang-format off
#define OTF2_FUNCTIONS(each) \
    each(Error_RegisterCallback) each(Error_GetDescription) \
    each(Archive_Open) each(Archive_Close) each(Archive_SetCreator) each(Archive_SetFlushCallbacks) \
    each(Archive_SetMemoryCallbacks) each(Archive_SetSerialCollectiveCallbacks) \
    each(Archive_OpenEvtFiles) each(Archive_CloseEvtFiles) each(Archive_GetEvtWriter) each(Archive_CloseEvtWriter) \
    each(Archive_OpenDefFiles) each(Archive_CloseDefFiles) each(Archive_GetDefWriter) each(Archive_CloseDefWriter) \
    each(Archive_GetGlobalDefWriter) each(Archive_SetLockingCallbacks) \
    each(IdMap_CreateFromUint32Array) each(IdMap_Free) each(DefWriter_WriteMappingTable) \
    each(AttributeList_New) each(AttributeList_AddUint8) each(AttributeList_AddUint64) each(AttributeList_Delete) \
    each(GlobalDefWriter_WriteAttribute) each(GlobalDefWriter_WriteLocationGroupProperty) \
    each(EvtWriter_GetNumberOfEvents) each(EvtWriter_Enter) each(EvtWriter_Leave) each(EvtWriter_Metric) \
    each(EvtWriter_MpiSend) each(EvtWriter_MpiIsend) each(EvtWriter_MpiIsendComplete) each(EvtWriter_MpiRecv) \
    each(EvtWriter_MpiIrecvRequest) each(EvtWriter_MpiIrecv) each(EvtWriter_MpiRequestCancelled) \
    each(EvtWriter_MpiCollectiveBegin) each(EvtWriter_MpiCollectiveEnd) \
    each(EvtWriter_NonBlockingCollectiveRequest) each(EvtWriter_NonBlockingCollectiveComplete) \
    each(EvtWriter_CommCreate) each(EvtWriter_CommDestroy) each(EvtWriter_RmaWinCreate) each(EvtWriter_RmaWinDestroy) \
    each(EvtWriter_RmaCollectiveBegin) each(EvtWriter_RmaCollectiveEnd) each(EvtWriter_RmaGroupSync) \
    each(EvtWriter_RmaRequestLock) each(EvtWriter_RmaAcquireLock) each(EvtWriter_RmaReleaseLock) \
    each(EvtWriter_RmaPut) each(EvtWriter_RmaGet) each(EvtWriter_RmaAtomic) \
    each(EvtWriter_RmaOpCompleteNonBlocking) each(EvtWriter_RmaOpCompleteRemote) \
    each(GlobalDefWriter_WriteClockProperties) each(GlobalDefWriter_WriteString) each(GlobalDefWriter_WriteParadigm) \
    each(GlobalDefWriter_WriteSystemTreeNode) each(GlobalDefWriter_WriteSystemTreeNodeDomain) \
    each(GlobalDefWriter_WriteLocationGroup) each(GlobalDefWriter_WriteLocation) each(GlobalDefWriter_WriteRegion) \
    each(GlobalDefWriter_WriteGroup) each(GlobalDefWriter_WriteComm) each(GlobalDefWriter_WriteInterComm) \
    each(GlobalDefWriter_WriteRmaWin) each(GlobalDefWriter_WriteMetricMember) each(GlobalDefWriter_WriteMetricClass)
// clang-format on

// NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration
#define OTF2_POINTER(name) __typeof__(OTF2_##name) *name;

typedef struct otf2_library {
    OTF2_FUNCTIONS(OTF2_POINTER)
} otf2_library;

/* Its functions, less their prefix. */
extern otf2_library otf2;

/* `error` is as for message_keep(). */
bool otf2_load(dumpi_error *error);

/* The first failure that the library has reported on this thread, or NULL. It reports each one, also those
 * that it does not return, such as a failed write on closing. */
const char *otf2_failure(void);
/* The same, or words that say that there is none. */
const char *otf2_cause(void);
void otf2_forget_failure(void);

#endif
