/* scripted_trace PREFIX RANKS < SCRIPT writes PREFIX-RANK.bin files through the real writer. A line is one
 * of:
 *
 *   rank N [host=H] [counter=LABEL]... [keep=BYTES] [chunk=BYTES] [classic]    begins a rank's file
 *   CALL [ARGUMENT=VALUE]... [@DETAIL[=N]]...          a call; by default 100 ns long, 1000 ns after the last
 *   define KIND ID NAME NUMBER...                      NAME is - for none; a NUMBER may be a call's name
 *   property|keyval NAME VALUE,  name KEY NAME,  address KEY OFFSET FILE BUILD_ID
 *   frame NUMBER CALLER SITE [FUNCTION [FLAGS]],  path NUMBER FRAME      for @path=NUMBER
 *   folded CALL [@DETAIL[=N]]...                       as a call, but in the fold that the next call ends
 *   skipped CALL N
 *   module BIAS FILE BUILD_ID,  code MODULE OFFSET [FUNCTION]    what samples refer to; each numbered from 1
 *   sample CODE [@thread=N | @worker] [@repeat=N] [@ns=N] [@summed [@path=N]]
 *       N samples of @ns each, by default 1 ms, in the gap before that thread's next call, whose path they
 * get. Their times are spread over the gap before the next call. @summed makes a total of them. CODE 0 is
 * unknown. total KIND [call=CALL] [@KEY=N]... [@least=NS] [@most=NS] [SUM]...     see container/totals.h;
 * moments count from the start, and calls count as made, less @recorded=N totals BYTES the data of such a
 * fact end ENDING                                         otherwise the files are left as by a kill
 *
 * Lists have commas, a status is SOURCE/TAG/BYTES[/ERROR/CANCELLED], and %XX in a word is that byte. */
#include "base/compiler.h"
#include "codec/constants.h"
#include "codec/fold_part.h"
#include "codec/record.h"
#include "container/sample_log.h"
#include "container/totals.h"
#include "container/writer.h"
#include "rules/spell.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_WORDS = 32, MOST_ITEMS = 16, BIAS_SECONDS = 100 };

static const char *prefix;
static uint32_t ranks;
static writer *out;
static uint32_t counter_count;
static int64_t now_ns, cpu_ns;
static dumpi_error err;

/* The fold that is being put together, and the gap since its last poll. */
static dumpi_fold fold;
static dumpi_fold_part fold_parts[DUMPI_MAX_FOLD_PARTS];
static int64_t last_end_ns, last_cpu_ns, fold_gap_ns, fold_gap_cpu_ns;

/* Samples wait for the next call. A thread's lane is its number plus 1, and that of workers 0. */
typedef struct scripted_samples {
    uint32_t code, lane;
    int64_t count, ns;
} scripted_samples;
static scripted_samples waiting[256];
static size_t waiting_count;
static int64_t last_sample_ns;
static bool has_open_samples[LIMIT_SAMPLE_LANES];

static void require(bool condition, const char *what) {
    if (condition)
        return;
    fprintf(stderr, "scripted_trace: %s\n", what);
    exit(1);
}

static void must(dumpi_result result) {
    require(result == DUMPI_OK, err.message);
}

static int64_t number(const char *text) {
    const dumpi_signature *call = text && *text >= 'A' ? dumpi_signature_named(text) : NULL;
    if (call || !text)
        return call ? call->label : 0;
    char *end;
    int64_t value = strtoll(text, &end, 0);
    require(!*end, text);
    return value;
}

static void decode(char *word) {
    char *to = word;
    for (const char *from = word; *from; from++) {
        *to++ = *from;
        if (*from == '%' && from[1] && from[2]) {
            to[-1] = (char)strtol((char[]){from[1], from[2], 0}, NULL, 16);
            from += 2;
        }
    }
    *to = '\0';
}

static const char *value_of(const char *word, const char *key) {
    size_t length = strlen(key);
    return strncmp(word, key, length) == 0 && word[length] == '=' ? word + length + 1 : NULL;
}

/* A misspelt word would leave its test checking something else. `keys` ends in NULL. */
static void require_known(const char *word, const char *const *keys) {
    while (*keys && !value_of(word, *keys) && strcmp(word, *keys) != 0)
        keys++;
    require(*keys, word);
}

/* Frees the bytes. */
static void write_log(fact_type type, buffer *bytes) {
    if (bytes->length)
        must(writer_fact(out, &(fact){type, .data = bytes->bytes, .data_length = bytes->length}, &err));
    buffer_free(bytes);
}

static void put_lane(buffer *log, uint32_t lane) {
    sample_log_put(log, &last_sample_ns, (sample_item){SAMPLE_LANE, lane, lane});
}

static void write_waiting_samples(int64_t until_ns) {
    int64_t count = 0, done = 0, from_ns = last_end_ns < until_ns ? last_end_ns : until_ns;
    for (size_t i = 0; i < waiting_count; i++)
        count += waiting[i].count;
    buffer log = {0};
    for (const scripted_samples *each = waiting; each < waiting + waiting_count; each++) {
        put_lane(&log, each->lane);
        has_open_samples[each->lane] = true;
        sample_log_put(&log, &last_sample_ns, (sample_item){SAMPLE_WEIGHT, 1, each->ns});
        for (int64_t i = 0; i < each->count; i++)
            sample_log_put(&log, &last_sample_ns,
                           (sample_item){SAMPLE_TAKEN, each->code,
                                         from_ns + (until_ns - from_ns) * ++done / (count + 1)});
    }
    waiting_count = 0;
    write_log(FACT_SAMPLES, &log);
}

static void end_samples_before(const dumpi_call *call) {
    write_waiting_samples(call->start_ns);
    if (call->thread + 1 >= LIMIT_SAMPLE_LANES || !has_open_samples[call->thread + 1])
        return;
    has_open_samples[call->thread + 1] = false;
    buffer log = {0};
    put_lane(&log, call->thread + 1);
    sample_log_put(&log, &last_sample_ns, (sample_item){SAMPLE_PATH, call->path, 0});
    write_log(FACT_SAMPLES, &log);
}

static void abandon_rank(void) {
    if (!out)
        return;
    write_waiting_samples(last_end_ns);
    writer_abandon(out);
}

static void begin_rank(char **words) {
    prologue head = {.run_id = 0xabcd,
                     .rank = (uint32_t)number(words[1]),
                     .size = ranks,
                     .start_time = 1700000000,
                     .wall_bias = BIAS_SECONDS,
                     .host = "node0",
                     .user = "user"};
    writer_options options = {0};
    for (words += 2; *words; words++) {
        require_known(*words, (const char *[]){"host", "counter", "classic", "keep", "chunk", NULL});
        if (value_of(*words, "host"))
            head.host = value_of(*words, "host");
        if (value_of(*words, "counter"))
            head.counter_names[head.counter_count++] = value_of(*words, "counter");
        if (strcmp(*words, "classic") == 0)
            head.flags = PROLOGUE_CLASSIC_VALUES;
        if (value_of(*words, "chunk"))
            options.buffer_size = (size_t)number(value_of(*words, "chunk"));
        if (value_of(*words, "keep"))
            options = (writer_options){.buffer_size = 4096,
                                       .keep_bytes = (uint64_t)number(value_of(*words, "keep"))};
    }
    abandon_rank();
    char path[4096];
    snprintf(path, sizeof path, "%s-%04u.bin", prefix, head.rank);
    must(writer_open(path, &head, &options, &out, &err));
    counter_count = head.counter_count;
    now_ns = last_end_ns = BIAS_SECONDS * INT64_C(1000000000);
    cpu_ns = last_sample_ns = 0;
    memset(has_open_samples, 0, sizeof has_open_samples);
}

typedef struct argument_room {
    int64_t numbers[MOST_ITEMS];
    dumpi_value texts[MOST_ITEMS];
    dumpi_call_status statuses[MOST_ITEMS];
} argument_room;

static dumpi_call_status parse_status(char *text) {
    int64_t fields[5];
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        fields[i] = number(strsep(&text, "/"));
    return (dumpi_call_status){fields[2], (int32_t)fields[0], (int32_t)fields[1], (int32_t)fields[3],
                               (int32_t)fields[4]};
}

static dumpi_value parse_value(const dumpi_param *param, char *text, argument_room *room) {
    if (param->shape == DUMPI_SHAPE_SCALAR)
        return (dumpi_value){.number = number(text)};
    if (param->shape == DUMPI_SHAPE_TEXT)
        return (dumpi_value){.number = (int64_t)strlen(text), .text = text};
    dumpi_value list = {.numbers = room->numbers};
    if (param->shape == DUMPI_SHAPE_TEXTS)
        list.items = room->texts;
    if (param->kind == DUMPI_KIND_STATUS)
        list.statuses = room->statuses;
    for (char *item; list.number < MOST_ITEMS && (item = strsep(&text, ",")); list.number++) {
        if (param->kind == DUMPI_KIND_STATUS)
            room->statuses[list.number] = parse_status(item);
        else if (param->shape == DUMPI_SHAPE_TEXTS)
            room->texts[list.number] = (dumpi_value){.number = (int64_t)strlen(item), .text = item};
        else
            room->numbers[list.number] = number(item);
    }
    require(!text, "a list is too long");
    return list;
}

static int64_t detail(char **words, const char *key, int64_t otherwise) {
    for (; *words; words++)
        if (value_of(*words, key) || strcmp(*words, key) == 0)
            return value_of(*words, key) ? number(value_of(*words, key)) : 1;
    return otherwise;
}

/* For each call after the fold's start, up to and with the one that ends it. */
static void extend_fold(const dumpi_call *call, bool is_folded) {
    fold_gap_ns += call->start_ns - last_end_ns;
    fold_gap_cpu_ns += call->cpu_start_ns - last_cpu_ns;
    fold.span_ns += (is_folded ? call->end_ns : call->start_ns) - last_end_ns;
    fold.cpu_span_ns += (is_folded ? call->cpu_end_ns : call->cpu_start_ns) - last_cpu_ns;
    if (call->signature->poll_param < 0)
        return;
    if (fold_gap_ns > SPIN_NS) {
        fold.long_gaps++;
        fold.long_gap_ns += fold_gap_ns;
        fold.long_gap_cpu_ns += fold_gap_cpu_ns;
    }
    fold_gap_ns = fold_gap_cpu_ns = 0;
}

static void fold_call(const dumpi_call *call) {
    dumpi_fold_part *part = fold_parts;
    while (part < fold_parts + fold.part_count &&
           (part->signature != call->signature || part->path != call->path))
        part++;
    require(part < fold_parts + DUMPI_MAX_FOLD_PARTS, "a fold has too many parts");
    if (part == fold_parts + fold.part_count)
        fold_add_part(&fold, fold_parts, (dumpi_fold_part){call->signature, .path = call->path});
    int64_t ns = call->end_ns - call->start_ns;
    part->count++;
    part->time_ns += ns;
    part->cpu_ns += call->cpu_end_ns - call->cpu_start_ns;
    part->longest_ns = ns > part->longest_ns ? ns : part->longest_ns;
}

static void put_call(dumpi_call call, bool is_folded) {
    end_samples_before(&call);
    if (is_folded || fold.part_count)
        extend_fold(&call, is_folded);
    last_end_ns = call.end_ns;
    last_cpu_ns = call.cpu_end_ns;
    if (is_folded) {
        fold_call(&call);
        return;
    }
    call.fold = fold.part_count ? &fold : NULL;
    must(writer_call(out, &call, &err));
    fold = (dumpi_fold){0};
}

static void write_call(char **words, bool is_folded) {
    static const int64_t counters[] = {10, 25, 7, 7};
    static const char *const details[] = {"@thread", "@unfinished", "@depth", "@error", "@site",   "@repeat",
                                          "@gap",    "@ns",         "@cpu",   "@path",  "@cpu_ns", NULL};
    static argument_room rooms[DUMPI_MAX_ARGS];
    dumpi_value args[DUMPI_MAX_ARGS] = {0};
    dumpi_call call = {.signature = dumpi_signature_named(words[0]),
                       .args = args,
                       .thread = (uint32_t)detail(words, "@thread", 0),
                       .mask = counter_count ? 0xcf : 0x4f,
                       .flags = detail(words, "@unfinished", 0) ? DUMPI_IS_UNFINISHED : 0,
                       .depth = (uint16_t)detail(words, "@depth", 0),
                       .counter_count = counter_count,
                       .counters = counters,
                       .error_class = (int32_t)detail(words, "@error", 0),
                       .error_code = (int32_t)detail(words, "@error", 0),
                       .site = (uint64_t)detail(words, "@site", 0),
                       .path = (uint32_t)detail(words, "@path", 0)};
    require(call.signature, words[0]);
    for (char **word = words + 1; *word; word++) {
        if (**word == '@') {
            require_known(*word, details);
            continue;
        }
        unsigned i = 0;
        while (i < call.signature->param_count && !value_of(*word, call.signature->params[i].name))
            i++;
        require(i < call.signature->param_count, *word);
        /* A list follows the constant of the same name that may stand for it. */
        i += call.signature->params[i].kind == DUMPI_KIND_POINTER && strchr(*word, ',');
        args[i] = parse_value(&call.signature->params[i], strchr(*word, '=') + 1, &rooms[i]);
        call.present |= 1U << i;
    }
    for (int64_t left = detail(words, "@repeat", 1); left > 0; left--) {
        call.start_ns = now_ns += detail(words, "@gap", 1000);
        call.end_ns = call.start_ns + (call.flags ? 0 : detail(words, "@ns", 100));
        call.cpu_start_ns = cpu_ns += detail(words, "@cpu", 10);
        call.cpu_end_ns = call.cpu_start_ns + detail(words, "@cpu_ns", 0);
        put_call(call, is_folded);
    }
}

static void write_definition(char **words) {
    require(words[1] && words[2] && words[3], "define needs a kind, an id and a name");
    dumpi_definition definition = {.id = number(words[2]),
                                   .name = strcmp(words[3], "-") != 0 ? words[3] : ""};
    while (strcmp(kind_info_of(definition.kind)->name, words[1]) != 0)
        definition.kind++;
    for (size_t i = 0; i < COUNT_OF(definition.fields); i++)
        definition.fields[i] = number(words[4 + i]);
    must(writer_define(out, &definition, &err));
}

static void write_totals(const void *bytes, size_t length) {
    must(writer_fact(out, &(fact){.type = FACT_TOTALS, .data = bytes, .data_length = length}, &err));
}

static void write_total(char **words) {
    static const char *const kinds[] = {"",     "calls",   "cpu",     "counter", "doubts",  "sizes",
                                        "peer", "fan_out", "members", "thread",  "between", "sample"};
    static const char *const keys[] = {"call",   "@path", "@variant",  "@index", "@extra",
                                       "@least", "@most", "@recorded", NULL};
    total item = {{1, (uint8_t)detail(words, "@variant", 0), (uint16_t)detail(words, "call", 0),
                   (uint32_t)detail(words, "@path", 0), (int32_t)detail(words, "@index", 0),
                   (int32_t)detail(words, "@extra", 0)},
                  {.least = detail(words, "@least", 0), .most = detail(words, "@most", 0)}};
    while (words[1] && strcmp(words[1], kinds[item.key.kind]) != 0)
        require(++item.key.kind < COUNT_OF(kinds), words[1]);
    size_t count = 0;
    for (char **word = words + 2; *word; word++) {
        require(count < COUNT_OF(item.value.sums) || **word >= '@', "a total has too many sums");
        if (**word >= '@')
            require_known(*word, keys);
        else
            item.value.sums[count++] = number(*word);
    }
    if (item.key.kind == TOTAL_THREAD) {
        item.value.least = stamp_of(item.value.least, 0);
        item.value.most = stamp_of(item.value.most, 0);
    }
    if (item.key.kind == TOTAL_SAMPLE)
        item.value.least += BIAS_SECONDS * NS_PER_SECOND;
    if (item.key.kind == TOTAL_CALLS)
        writer_count_skipped(out, item.key.label,
                             (uint64_t)(item.value.sums[CALLS_COUNT] - detail(words, "@recorded", 0)));
    buffer bytes = {0};
    totals_encode(&item, 1, BIAS_SECONDS, &bytes);
    write_totals(bytes.bytes, bytes.length);
    buffer_free(&bytes);
}

static void write_address_item(address_item item) {
    buffer bytes = {0};
    address_log_put(&bytes, &item);
    write_log(FACT_SAMPLE_ADDRESSES, &bytes);
}

static void add_samples(char **words) {
    require(words[1] && waiting_count < COUNT_OF(waiting),
            "a sample has no code, or is one too many in its gap");
    for (char **word = words + 2; *word; word++)
        require_known(*word,
                      (const char *[]){"@thread", "@worker", "@repeat", "@ns", "@summed", "@path", NULL});
    scripted_samples added = {(uint32_t)number(words[1]),
                              detail(words, "@worker", 0) ? 0 : (uint32_t)detail(words, "@thread", 0) + 1,
                              detail(words, "@repeat", 1), detail(words, "@ns", 1000000)};
    require(added.lane < LIMIT_SAMPLE_LANES, "a sample's thread is too high");
    if (!detail(words, "@summed", 0)) {
        waiting[waiting_count++] = added;
        return;
    }
    total sum = {{TOTAL_SAMPLED, added.lane ? 0 : SAMPLED_WORKER, 0, (uint32_t)detail(words, "@path", 0),
                  (int32_t)added.code, (int32_t)detail(words, "@thread", 0)},
                 {.sums = {added.count, added.count * added.ns}}};
    buffer bytes = {0};
    totals_encode(&sum, 1, BIAS_SECONDS, &bytes);
    write_log(FACT_TOTALS, &bytes);
}

static void run_line(char **words) {
    if (strcmp(words[0], "rank") == 0) {
        begin_rank(words);
    } else if (strcmp(words[0], "define") == 0) {
        write_definition(words);
    } else if (strcmp(words[0], "property") == 0 || strcmp(words[0], "keyval") == 0) {
        must(writer_fact(
            out, &(fact){*words[0] == 'p' ? FACT_PROPERTY : FACT_KEYVAL, .name = words[1], .value = words[2]},
            &err));
    } else if (strcmp(words[0], "name") == 0) {
        must(writer_fact(out, &(fact){.type = FACT_NAME, .key = (uint64_t)number(words[1]), .name = words[2]},
                         &err));
    } else if (strcmp(words[0], "address") == 0) {
        must(writer_fact(out,
                         &(fact){.type = FACT_ADDRESS,
                                 .key = (uint64_t)number(words[1]),
                                 .offset = (uint64_t)number(words[2]),
                                 .name = words[3],
                                 .value = words[4]},
                         &err));
    } else if (strcmp(words[0], "frame") == 0) {
        must(writer_frame(out, (uint32_t)number(words[1]), (uint32_t)number(words[2]),
                          (uint64_t)number(words[3]), (uint64_t)number(words[4]), (unsigned)number(words[5]),
                          &err));
    } else if (strcmp(words[0], "path") == 0) {
        must(writer_path(out, (uint32_t)number(words[1]), (uint32_t)number(words[2]), &err));
    } else if (strcmp(words[0], "module") == 0) {
        require(words[1] && words[2], "module needs a bias and a file");
        write_address_item((address_item){words[2], words[3], .offset = (uint64_t)number(words[1])});
    } else if (strcmp(words[0], "code") == 0) {
        uint64_t offset = (uint64_t)number(words[2]);
        write_address_item(
            (address_item){.offset = offset,
                           .module = (uint64_t)number(words[1]),
                           .to_function = words[3] ? offset - (uint64_t)number(words[3]) + 1 : 0});
    } else if (strcmp(words[0], "sample") == 0) {
        add_samples(words);
    } else if (strcmp(words[0], "skipped") == 0) {
        writer_count_skipped(out, (unsigned)number(words[1]), (uint64_t)number(words[2]));
    } else if (strcmp(words[0], "total") == 0) {
        write_total(words);
    } else if (strcmp(words[0], "totals") == 0) {
        write_totals(words[1], words[1] ? strlen(words[1]) : 0);
    } else if (strcmp(words[0], "end") == 0) {
        write_waiting_samples(last_end_ns);
        must(writer_close(out, words[1], &err));
        out = NULL;
    } else if (strcmp(words[0], "folded") == 0) {
        require(words[1], "folded needs a call");
        write_call(words + 1, true);
    } else {
        write_call(words, false);
    }
}

int main(int argc, char **argv) {
    require(argc == 3, "usage: scripted_trace PREFIX RANKS < SCRIPT");
    prefix = argv[1];
    ranks = (uint32_t)number(argv[2]);
    for (char line[65536]; fgets(line, sizeof line, stdin);) {
        char *words[MOST_WORDS + 1] = {0}, *rest = NULL;
        for (size_t i = 0; i < MOST_WORDS && (words[i] = strtok_r(i ? NULL : line, " \n", &rest)); i++)
            decode(words[i]);
        require(!words[MOST_WORDS - 1], "a line has too many words");
        if (words[0])
            run_line(words);
    }
    abandon_rank();
    return 0;
}
