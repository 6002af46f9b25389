#include "resolve/rank/type_sizes.h"

enum { CLASSIC_PREDEFINED = 28, DISTRIBUTE_BLOCK = 1, DISTRIBUTE_NONE = 3 };

/* For a trace that has lost its table: the predefined types whose size is the same on every Linux. */
static const int8_t fixed_sizes[] = {
    [2] = 1,  [3] = 1,  [4] = 1,  [5] = 1,  [6] = 4,  [7] = 2,  [8] = 2,  [9] = 4,   [10] = 4,
    [13] = 4, [14] = 8, [16] = 8, [17] = 8, [18] = 8, [19] = 1, [22] = 8, [23] = 12, [25] = 6,
    [26] = 8, [28] = 1, [29] = 2, [30] = 4, [31] = 8, [32] = 1, [33] = 2, [34] = 4,  [35] = 8};

void type_sizes_begin(type_sizes *known, dumpi_trace *trace) {
    const dumpi_trace_info *info = dumpi_trace_describe(trace);
    known->recent_size = SIZE_UNKNOWN;
    known->is_classic = info->flags & DUMPI_TRACE_CLASSIC_VALUES;
    if (info->state != DUMPI_TRACE_FINISHED ||
        dumpi_trace_type_sizes(trace, &known->table, &known->table_size, NULL) != DUMPI_OK)
        known->table_size = 0;
}

int64_t type_sizes_usual(const type_sizes *known, int64_t id) {
    if ((uint64_t)id < known->table_size && known->table[id] > 0)
        return known->table[id];
    size_t predefined = known->is_classic ? CLASSIC_PREDEFINED : COUNT_OF(fixed_sizes);
    return (uint64_t)id < predefined && fixed_sizes[id] ? fixed_sizes[id] : SIZE_UNKNOWN;
}

void type_sizes_set(memory_pool *memory, type_sizes *known, int64_t id, int64_t size) {
    *POOL_TABLE_AT(memory, &known->sizes, TABLE_KEY(id), int64_t) =
        size < 0 || size > LARGEST_SIZE ? SIZE_UNKNOWN : size;
    if (known->recent_id == id)
        known->recent_size = type_sizes_of(known, id);
}

static int64_t size_of_blocks(const type_sizes *known, const dumpi_call *call, number_list types) {
    number_list lengths = call_list_named(call, "array_of_blocklengths");
    if (param_named(call->signature, "array_of_blocklengths") == NO_PARAM) {
        int64_t block =
            size_times(type_sizes_of(known, types.items[0]), call_number_named(call, "blocklength", 1));
        return size_times(block, call_number_named(call, "count", -1));
    }
    int64_t size = 0;
    for (size_t i = 0; i < lengths.count; i++)
        size = size_plus(
            size, size_times(type_sizes_of(known, types.items[i < types.count ? i : 0]), lengths.items[i]));
    return size;
}

static int64_t size_of_subarray(const dumpi_call *call, int64_t size) {
    number_list extents = call_list_named(call, "array_of_subsizes");
    for (size_t i = 0; i < extents.count; i++)
        size = size_times(size, extents.items[i]);
    return size;
}

/* The elements that one process gets when blocks are dealt round. */
static int64_t dealt(int64_t elements, int64_t block, int64_t processes, int64_t process) {
    int64_t round = block * processes, rest = elements % round - process * block;
    return elements / round * block + (rest < 0 ? 0 : rest < block ? rest : block);
}

static int64_t size_of_distributed(const dumpi_call *call, int64_t size) {
    number_list extents = call_list_named(call, "array_of_gsizes"),
                ways = call_list_named(call, "array_of_distribs"),
                blocks = call_list_named(call, "array_of_dargs"),
                grid = call_list_named(call, "array_of_psizes");
    if (!extents.count || ways.count != extents.count || blocks.count != extents.count ||
        grid.count != extents.count)
        return SIZE_UNKNOWN;
    int64_t rank = (int32_t)call_number_named(call, "rank", 0);
    for (size_t i = extents.count; i-- > 0;) {
        int64_t elements = (int32_t)extents.items[i], processes = (int32_t)grid.items[i],
                block = (int32_t)blocks.items[i];
        if (elements < 1 || processes < 1)
            return SIZE_UNKNOWN;
        if (block < 1)
            block = ways.items[i] == DISTRIBUTE_BLOCK ? (elements + processes - 1) / processes : 1;
        size = size_times(size, ways.items[i] == DISTRIBUTE_NONE
                                    ? elements
                                    : dealt(elements, block, processes, rank % processes));
        rank /= processes;
    }
    return size;
}

static int64_t size_made_by(const type_sizes *known, const dumpi_call *call, number_list types) {
    if (!types.count)
        return SIZE_UNKNOWN;
    int64_t element = type_sizes_of(known, types.items[0]);
    switch (call->signature->pattern) {
    case DUMPI_PATTERN_COPY:
        return element;
    case DUMPI_PATTERN_BLOCKS:
        return size_of_blocks(known, call, types);
    case DUMPI_PATTERN_SUBARRAY:
        return size_of_subarray(call, element);
    default:
        return size_of_distributed(call, element);
    }
}

void type_sizes_enter(memory_pool *memory, type_sizes *known, const dumpi_call *call) {
    const dumpi_signature *signature = call->signature;
    unsigned first = param_of_kind(signature, DUMPI_KIND_DATATYPE, 0),
             made = param_of_kind(signature, DUMPI_KIND_DATATYPE, 1);
    number_list types = call_list(call, first);
    if (made == NO_PARAM) {
        if (types.count && signature->base_label == DUMPI_CALL_Type_size)
            type_sizes_set(memory, known, types.items[0], call_number_named(call, "size", SIZE_UNKNOWN));
        else if (types.count && signature->params[first].flags & DUMPI_PARAM_FREES &&
                 types.items[0] >= CLASSIC_PREDEFINED)
            type_sizes_set(memory, known, types.items[0], SIZE_UNKNOWN);
        return;
    }
    int64_t id = call_number(call, made, 0);
    if (id < CLASSIC_PREDEFINED || signature->params[made].shape != DUMPI_SHAPE_SCALAR ||
        signature->params[first].flags & DUMPI_PARAM_OUTPUT)
        return;
    int64_t size = size_made_by(known, call, types);
    /* The table is right for the first type with an id. */
    if (size != SIZE_UNKNOWN || table_find(&known->sizes, TABLE_KEY(id)))
        type_sizes_set(memory, known, id, size);
}
