/* The reading half of the OTF2 library, loaded like its writing half. */
#ifndef DUMPI_CONVERT_OTF2_IMPORT_READER_LIBRARY_H
#define DUMPI_CONVERT_OTF2_IMPORT_READER_LIBRARY_H

#include "convert/otf2/export/library.h"

// clang-format off
#define OTF2_DEFINITIONS_READ(each) \
    each(ClockProperties) each(String) each(SystemTreeNode) each(LocationGroup) each(Location) each(Region) \
    each(Group) each(Comm) each(InterComm) each(RmaWin) each(Attribute) each(LocationGroupProperty)
#define OTF2_EVENTS_READ(each) \
    each(Enter) each(Leave) each(MpiSend) each(MpiIsend) each(MpiIsendComplete) each(MpiRecv) each(MpiIrecvRequest) \
    each(MpiIrecv) each(MpiRequestCancelled) each(MpiCollectiveEnd) each(NonBlockingCollectiveRequest) \
    each(NonBlockingCollectiveComplete) each(CommCreate) each(RmaWinCreate) each(RmaCollectiveEnd) each(RmaPut) \
    each(RmaGet) each(RmaAtomic) each(RmaRequestLock) each(RmaReleaseLock) each(RmaGroupSync) \
    each(MeasurementOnOff)
#define OTF2_READER_FUNCTIONS(each) \
    each(AttributeList_TestAttributeByID) each(AttributeList_GetUint64) \
    each(Reader_Open) each(Reader_Close) each(Reader_SetSerialCollectiveCallbacks) each(Reader_GetCreator) \
    each(Reader_GetGlobalDefReader) each(Reader_RegisterGlobalDefCallbacks) each(Reader_ReadAllGlobalDefinitions) \
    each(GlobalDefReaderCallbacks_New) each(GlobalDefReaderCallbacks_Delete) each(Reader_SelectLocation) \
    each(Reader_OpenDefFiles) each(Reader_GetDefReader) each(Reader_ReadAllLocalDefinitions) \
    each(Reader_CloseDefReader) each(Reader_OpenEvtFiles) each(Reader_GetEvtReader) \
    each(Reader_GetGlobalEvtReader) each(Reader_RegisterGlobalEvtCallbacks) each(Reader_ReadAllGlobalEvents) \
    each(Reader_CloseGlobalEvtReader) each(GlobalEvtReaderCallbacks_New) each(GlobalEvtReaderCallbacks_Delete)
// clang-format on

#define OTF2_DEFINITION_SETTER(name) __typeof__(OTF2_GlobalDefReaderCallbacks_Set##name##Callback) *On##name;
#define OTF2_EVENT_SETTER(name) __typeof__(OTF2_GlobalEvtReaderCallbacks_Set##name##Callback) *On##name;

typedef struct otf2_reader_library {
    OTF2_READER_FUNCTIONS(OTF2_POINTER)
    OTF2_DEFINITIONS_READ(OTF2_DEFINITION_SETTER)
    OTF2_EVENTS_READ(OTF2_EVENT_SETTER)
} otf2_reader_library;

/* Its functions, less their prefix. OnNAME sets the callback for a record. */
extern otf2_reader_library otf2_in;

/* `error` is as for message_keep(). */
bool otf2_load_reader(dumpi_error *error);

#endif
