#include "convert/ovni/model.h"

#include <ctype.h>

static const ovni_code codes[DUMPI_LABEL_LARGE] = {[DUMPI_CALL_Init] = {"MUi"},
                                                   [DUMPI_CALL_Init_thread] = {"MUt"},
                                                   [DUMPI_CALL_Finalize] = {"MUf"},
                                                   [DUMPI_CALL_Wait] = {"MW["},
                                                   [DUMPI_CALL_Waitall] = {"MWa"},
                                                   [DUMPI_CALL_Waitany] = {"MWy"},
                                                   [DUMPI_CALL_Waitsome] = {"MWs"},
                                                   [DUMPI_CALL_Test] = {"MT["},
                                                   [DUMPI_CALL_Testall] = {"MTa"},
                                                   [DUMPI_CALL_Testany] = {"MTy"},
                                                   [DUMPI_CALL_Testsome] = {"MTs"},
                                                   [DUMPI_CALL_Recv] = {"MR["},
                                                   [DUMPI_CALL_Send] = {"MS["},
                                                   [DUMPI_CALL_Bsend] = {"MSb"},
                                                   [DUMPI_CALL_Rsend] = {"MSr"},
                                                   [DUMPI_CALL_Ssend] = {"MSs"},
                                                   [DUMPI_CALL_Sendrecv] = {"MRs"},
                                                   [DUMPI_CALL_Sendrecv_replace] = {"MRo"},
                                                   [DUMPI_CALL_Irecv] = {"Mr["},
                                                   [DUMPI_CALL_Isend] = {"Ms["},
                                                   [DUMPI_CALL_Ibsend] = {"Msb"},
                                                   [DUMPI_CALL_Irsend] = {"Msr"},
                                                   [DUMPI_CALL_Issend] = {"Mss"},
                                                   [DUMPI_CALL_Isendrecv] = {"Mrs"},
                                                   [DUMPI_CALL_Isendrecv_replace] = {"Mro"},
                                                   [DUMPI_CALL_Allgather] = {"MAg"},
                                                   [DUMPI_CALL_Allgatherv] = {"MAg"},
                                                   [DUMPI_CALL_Allreduce] = {"MAr"},
                                                   [DUMPI_CALL_Alltoall] = {"MAa"},
                                                   [DUMPI_CALL_Alltoallv] = {"MAa"},
                                                   [DUMPI_CALL_Alltoallw] = {"MAa"},
                                                   [DUMPI_CALL_Barrier] = {"MCb"},
                                                   [DUMPI_CALL_Bcast] = {"MDb"},
                                                   [DUMPI_CALL_Gather] = {"MDg"},
                                                   [DUMPI_CALL_Gatherv] = {"MDg"},
                                                   [DUMPI_CALL_Reduce] = {"ME["},
                                                   [DUMPI_CALL_Reduce_scatter] = {"MEs"},
                                                   [DUMPI_CALL_Reduce_scatter_block] = {"MEb"},
                                                   [DUMPI_CALL_Scatter] = {"MDs"},
                                                   [DUMPI_CALL_Scatterv] = {"MDs"},
                                                   [DUMPI_CALL_Scan] = {"MCs"},
                                                   [DUMPI_CALL_Exscan] = {"MCe"},
                                                   [DUMPI_CALL_Iallgather] = {"Mag"},
                                                   [DUMPI_CALL_Iallgatherv] = {"Mag"},
                                                   [DUMPI_CALL_Iallreduce] = {"Mar"},
                                                   [DUMPI_CALL_Ialltoall] = {"Maa"},
                                                   [DUMPI_CALL_Ialltoallv] = {"Maa"},
                                                   [DUMPI_CALL_Ialltoallw] = {"Maa"},
                                                   [DUMPI_CALL_Ibarrier] = {"Mcb"},
                                                   [DUMPI_CALL_Ibcast] = {"Mdb"},
                                                   [DUMPI_CALL_Igather] = {"Mdg"},
                                                   [DUMPI_CALL_Igatherv] = {"Mdg"},
                                                   [DUMPI_CALL_Ireduce] = {"Me["},
                                                   [DUMPI_CALL_Ireduce_scatter] = {"Mes"},
                                                   [DUMPI_CALL_Ireduce_scatter_block] = {"Meb"},
                                                   [DUMPI_CALL_Iscatter] = {"Mds"},
                                                   [DUMPI_CALL_Iscatterv] = {"Mds"},
                                                   [DUMPI_CALL_Iscan] = {"Mcs"},
                                                   [DUMPI_CALL_Iexscan] = {"Mce"}};

const ovni_code *ovni_entering(unsigned label) {
    const ovni_code *code = &codes[label % DUMPI_LABEL_LARGE];
    return code->letters[0] ? code : NULL;
}

ovni_code ovni_leaving(const ovni_code *entering) {
    ovni_code code = *entering;
    code.letters[2] = (char)(code.letters[2] == '[' ? ']' : toupper(code.letters[2]));
    return code;
}
