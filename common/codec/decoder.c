#include "codec/decoder.h"

void decoder_init(decoder *dec, uint32_t version, int counter_count, bool stored) {
    *dec = (decoder){.version = version, .counter_count = counter_count, .stored = stored};
    dec->call.args = dec->args;
    dec->call.counters = dec->counters;
}

void decoder_set_time(decoder *dec, int32_t cpu_bias, int32_t wall_bias, int16_t cpu_era, int16_t wall_era) {
    time_base bias = {cpu_bias * NS_PER_SECOND, wall_bias * NS_PER_SECOND};
    dec->extension_base = (time_base){bias.cpu_ns + cpu_era * ERA_NS, bias.wall_ns + wall_era * ERA_NS};
    dec->classic_base = dec->stored ? bias : dec->extension_base;
}

const char *decoder_explain(decoder *dec, decode_result result) {
    const char *text = NULL;
    if (result == DECODE_SHORT)
        text = "a call claims more bytes than there are";
    else if (result == DECODE_INVALID)
        text = dec->fault;
    else if (result == DECODE_UNKNOWN_LABEL)
        text = arena_printf(&dec->scratch, "a call has the unknown label %u", dec->failed_label);
    return text ? text : "out of memory";
}

void decoder_free(decoder *dec) {
    arena_free(&dec->scratch);
}
