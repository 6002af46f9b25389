#include "config/settings.h"

#include "config/conf_file.h"
#include "config/spelling.h"
#include "config/values.h"
#include "container/stage.h"
#include "support/notice.h"
#include "support/text_file.h"
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#define VARIABLE_PREFIX "DUMPI_"
#define CONF_VARIABLE "DUMPI_CONF"
#define DEFAULT_FILE "dumpi.conf"
#define PLAIN_ALIASES(on, off)                                                                               \
    {"on", on, true}, {"yes", on, true}, {"true", on, true}, {"1", on, true}, {"enabled", on, true},         \
        {"off", off, true}, {"no", off, true}, {"false", off, true}, {"0", off, true}, {                     \
        "disabled", off, true                                                                                \
    }

enum { LARGEST_FILE = 1 << 20, MEBIBYTE = 1 << 20, SMALLEST_LIMIT = 512 << 10 };

settings configured;

static const choice switches[] = {{"enable", true, false},
                                  {"disable", false, false},
                                  {"success", true, true},
                                  PLAIN_ALIASES(true, false),
                                  {0}};
static const choice call_modes[] = {{"enable", DUMPI_ENABLE, false},
                                    {"success", DUMPI_SUCCESS, false},
                                    {"disable", DUMPI_DISABLE, false},
                                    PLAIN_ALIASES(DUMPI_ENABLE, DUMPI_DISABLE),
                                    {0}};
static const choice syncs[] = {{"auto", SYNC_AUTO, false},
                               {"enable", SYNC_ENABLE, false},
                               {"disable", SYNC_DISABLE, false},
                               PLAIN_ALIASES(SYNC_ENABLE, SYNC_DISABLE),
                               {0}};
static const choice timestamps[] = {{"full", DUMPI_TIME_FULL, false},
                                    {"wall", DUMPI_TIME_WALL, false},
                                    {"cpu", DUMPI_TIME_CPU, false},
                                    {"none", DUMPI_TIME_NONE, false},
                                    {0}};
static const choice precisions[] = {{"fast", false, false}, {"exact", true, false}, {0}};
static const choice formats[] = {{"classic", false, false}, {"packed", true, false}, {0}};
static const choice modes[] = {{"trace", false, false}, {"profile", true, false}, {0}};
static const choice pollings[] = {{"fold", true, false}, {"all", false, false}, {0}};
static const choice tracings[] = {{"enable", TRACING_ENTER | TRACING_EXIT, false},
                                  {"disable", 0, false},
                                  {"enter", TRACING_ENTER, false},
                                  {"exit", TRACING_EXIT, false},
                                  PLAIN_ALIASES(TRACING_ENTER | TRACING_EXIT, 0),
                                  {0}};
static const choice debugs[] = {{"none", 0, false},
                                {"all", DEBUG_TRACEIO | DEBUG_MPICALLS | DEBUG_LIBDUMPI, false},
                                {"traceio", DEBUG_TRACEIO, false},
                                {"mpicalls", DEBUG_MPICALLS, false},
                                {"libdumpi", DEBUG_LIBDUMPI, false},
                                {"off", 0, true},
                                {0}};

typedef enum key_form {
    KEY_CHOICE,
    KEY_BITS, /* lines add up, and a choice of 0 clears */
    KEY_PATH,
    KEY_BYTES,
    KEY_LIMIT,
    KEY_MESH,
    KEY_COUNTERS,
    KEY_CALLS
} key_form;

typedef struct key {
    const char *name;
    key_form form;
    size_t member;
    const choice *choices;
} key;

static const key keys[] = {
    {"fileroot", KEY_PATH, offsetof(settings, fileroot), NULL},
    {"mode", KEY_CHOICE, offsetof(settings, profiles), modes},
    {"polls", KEY_CHOICE, offsetof(settings, folds), pollings},
    {"max_size", KEY_LIMIT, offsetof(settings, max_size), NULL},
    {"format", KEY_CHOICE, offsetof(settings, packs), formats},
    {"timestamp", KEY_CHOICE, offsetof(settings, timestamps), timestamps},
    {"statuses", KEY_CHOICE, offsetof(settings, statuses), call_modes},
    {"cputime", KEY_CHOICE, offsetof(settings, exact_cputime), precisions},
    {"walltime", KEY_CHOICE, offsetof(settings, system_clock), precisions},
    {"callsites", KEY_CHOICE, offsetof(settings, callsites), switches},
    {"sampling", KEY_CHOICE, offsetof(settings, samples), switches},
    {"sync", KEY_CHOICE, offsetof(settings, sync), syncs},
    {"pmpi", KEY_CHOICE, offsetof(settings, pmpi), switches},
    {"placement", KEY_CHOICE, offsetof(settings, placement), switches},
    {"pcontrol_annotations", KEY_CHOICE, offsetof(settings, pcontrol_annotations), switches},
    {"tracing", KEY_BITS, offsetof(settings, tracing), tracings},
    {"debug", KEY_BITS, offsetof(settings, debug), debugs},
    {"membuf_size", KEY_BYTES, offsetof(settings, buffer_size), NULL},
    {"flight_recorder", KEY_LIMIT, offsetof(settings, keep_bytes), NULL},
    {"mesh_size", KEY_MESH, offsetof(settings, mesh_size), NULL},
    {"mesh_coordinates", KEY_MESH, offsetof(settings, mesh_coordinates), NULL},
    {"mesh_file", KEY_PATH, offsetof(settings, mesh_file), NULL},
    {"PAPI", KEY_COUNTERS, 0, NULL},
    {"MPI_Default", KEY_CALLS, 0, call_modes},
};

enum { KEY_COUNT = COUNT_OF(keys), DEFAULT_MODE_SLOT = KEY_COUNT - 1, FROM_ENVIRONMENT = -1 };

/* A slot is a key's place in `keys`, or KEY_COUNT plus a call's label. */
typedef struct loader {
    settings *out;
    const char *path; /* or the variable's name */
    int line;         /* or FROM_ENVIRONMENT */
    int set_on[KEY_COUNT + DUMPI_LABEL_LIMIT];
    uint8_t default_mode;
} loader;

/* Frees the complaint. */
static void complain(const loader *state, buffer *complaint) {
    const char *text = complaint->failed ? "cannot be used" : (const char *)complaint->bytes;
    if (state->line == FROM_ENVIRONMENT)
        notice_hold("%s: %s", state->path, text);
    else
        notice_hold("%s:%d: %s", state->path, state->line, text);
    buffer_free(complaint);
}

static int slot_named(const char *name) {
    if (strncasecmp(name, "PAPI", strlen("PAPI")) == 0)
        name = "PAPI";
    else if (spelling_same(name, "MPI_ALL_FUNCTIONS"))
        name = "MPI_Default";
    for (int slot = 0; slot < KEY_COUNT; slot++)
        if (spelling_same(name, keys[slot].name))
            return slot;
    const dumpi_signature *call = dumpi_signature_named(name);
    return call ? KEY_COUNT + call->label : -1;
}

static const char *likely_key(const char *name) {
    guess meant = {.typed = name};
    for (int slot = 0; slot < KEY_COUNT; slot++)
        spelling_offer(&meant, keys[slot].name);
    for (unsigned label = 0; label < DUMPI_LABEL_LIMIT; label++)
        if (dumpi_signature_of(label))
            spelling_offer(&meant, dumpi_signature_of(label)->name);
    return meant.best;
}

static void reject_key(const loader *state, const char *name) {
    const char *meant = likely_key(name);
    buffer complaint = {0};
    buffer_printf(&complaint, "unknown key '%.60s' is ignored", name);
    if (meant)
        buffer_printf(&complaint, "; did you mean '%s'?", meant);
    else
        buffer_printf(&complaint, "; share/dumpi/dumpi.conf lists the keys");
    complain(state, &complaint);
}

static void reject_value(const loader *state, const key *set, const char *value) {
    static const char *const wanted[] = {
        [KEY_PATH] = "give a path",
        [KEY_BYTES] = "give a number of bytes, such as 262144",
        [KEY_LIMIT] = "give a number of MiB, such as 64, a size such as 2GiB, or 'disable'",
        [KEY_MESH] = "give up to 16 whole numbers, such as 4,4,2",
        [KEY_COUNTERS] = "name up to 128 events, of up to 79 bytes each"};
    buffer complaint = {0};
    if (*value)
        buffer_printf(&complaint, "'%.60s' is no value for %s, and is ignored; ", value, set->name);
    else
        buffer_printf(&complaint, "%s has no value, and is ignored; ", set->name);
    if (set->choices)
        value_suggest(value, set->choices, &complaint);
    else
        buffer_printf(&complaint, "%s", wanted[set->form]);
    complain(state, &complaint);
}

static bool add_counter(settings *out, const char *name, size_t length) {
    for (uint32_t i = 0; i < out->counter_count; i++)
        if (strlen(out->counters[i]) == length && memcmp(out->counters[i], name, length) == 0)
            return true;
    if (length > LIMIT_COUNTER_NAME || out->counter_count == DUMPI_MAX_COUNTERS ||
        !(out->counters[out->counter_count] = strndup(name, length)))
        return false;
    out->counter_count++;
    return true;
}

/* In a file, words after a name are a remark unless a comma comes first. */
static bool add_counters(const loader *state, const char *list) {
    bool added = false;
    while (*(list += strspn(list, ", \t"))) {
        size_t length = strcspn(list, ", \t");
        if (!(added = add_counter(state->out, list, length)))
            break;
        list += length + strspn(list + length, " \t");
        if (*list != ',' && state->line != FROM_ENVIRONMENT)
            break;
    }
    return added;
}

static bool set_limit(const char *value, uint64_t *bytes) {
    const choice *word = value_choice(value, switches);
    if (word && !word->value)
        *bytes = 0;
    else if (!value_size(value, MEBIBYTE, bytes))
        return false;
    if (*bytes && *bytes < SMALLEST_LIMIT)
        *bytes = SMALLEST_LIMIT;
    return true;
}

static bool store(loader *state, int slot, const key *set, const char *value, int chosen) {
    void *member = (char *)state->out + set->member;
    switch (set->form) {
    case KEY_CHOICE:
        *(int *)member = chosen;
        return true;
    case KEY_BITS:
        *(int *)member = chosen ? *(int *)member | chosen : 0;
        return true;
    case KEY_PATH:
        return *value && (*(char **)member = strdup(value));
    case KEY_BYTES:
        return value_size(value, 1, member);
    case KEY_LIMIT:
        return set_limit(value, member);
    case KEY_MESH:
        return value_mesh(value, member);
    case KEY_COUNTERS:
        return add_counters(state, value);
    default:
        *(slot < KEY_COUNT ? &state->default_mode : &state->out->calls[slot - KEY_COUNT]) = (uint8_t)chosen;
        return true;
    }
}

static void note_choice(settings *out, const char *name, const char *value) {
    buffer_append(&out->chosen, name, strlen(name) + 1);
    buffer_append(&out->chosen, value, strlen(value) + 1);
}

/* The environment comes first. After that the first line wins, as in sst-dumpi, unless lines add up. */
static void apply(loader *state, const char *name, const char *value) {
    int slot = slot_named(name);
    if (slot < 0) {
        reject_key(state, name);
        return;
    }
    key set = keys[slot < KEY_COUNT ? slot : DEFAULT_MODE_SLOT];
    if (slot >= KEY_COUNT)
        set.name = dumpi_signature_of((unsigned)(slot - KEY_COUNT))->name;
    bool adds_up = set.form == KEY_BITS || set.form == KEY_COUNTERS;
    int earlier = state->set_on[slot];
    if (earlier && (earlier == FROM_ENVIRONMENT) != (state->line == FROM_ENVIRONMENT))
        return;
    if (earlier && !adds_up) {
        buffer complaint = {0};
        buffer_printf(&complaint, "%s is set twice; the first holds, so remove one", set.name);
        complain(state, &complaint);
        return;
    }
    const choice *word = set.choices ? value_choice(value, set.choices) : NULL;
    if ((set.choices && !word) || !store(state, slot, &set, value, word ? word->value : 0)) {
        reject_value(state, &set, value);
        return;
    }
    state->set_on[slot] = state->line;
    if (set.form != KEY_COUNTERS)
        note_choice(state->out, set.name, word ? word->word : value);
}

static bool is_own_variable(const char *name) {
    return strcmp(name, CONF_VARIABLE) == 0 || strcmp(name, LAUNCH_TOKEN_VARIABLE) == 0 ||
           strcmp(name, LAUNCH_NOTES_VARIABLE) == 0 || strcmp(name, LAUNCH_FORWARD_VARIABLE) == 0;
}

static void apply_environment(loader *state, char *const *environment) {
    state->line = FROM_ENVIRONMENT;
    for (; environment && *environment; environment++) {
        const char *value = strchr(*environment, '=');
        if (!starts_with(*environment, VARIABLE_PREFIX) || !value || !value[1])
            continue;
        char variable[96];
        snprintf(variable, sizeof variable, "%.*s", (int)(value - *environment), *environment);
        const char *name = variable + strlen(VARIABLE_PREFIX);
        /* Only in a file may a call go without its "MPI_", or a counter's key have an ending. */
        int slot = slot_named(name);
        bool is_other = slot >= KEY_COUNT ? strncasecmp(name, "MPI", strlen("MPI")) != 0
                                          : slot >= 0 && starts_with(name, "PAPI_");
        state->path = variable;
        if (is_other)
            reject_key(state, name);
        else if (!is_own_variable(variable))
            apply(state, name, value + 1);
    }
    state->path = NULL;
}

static void apply_file(loader *state, const char *path, char *text) {
    state->path = path;
    note_choice(state->out, "file", path);
    for (conf_line line = {0}; conf_file_next(&text, &line);) {
        state->line = (int)line.number;
        if (line.is_unclosed) {
            buffer complaint = {0};
            buffer_printf(&complaint, "a quote is not closed; add the closing one");
            complain(state, &complaint);
        }
        apply(state, line.key, line.value);
    }
}

/* MPI_X_c follows MPI_X unless it has a line of its own. */
static void resolve_calls(const loader *state) {
    settings *out = state->out;
    const int *set_on = state->set_on + KEY_COUNT;
    for (unsigned label = 0; label < DUMPI_LABEL_LIMIT; label++)
        if (!set_on[label])
            out->calls[label] =
                label >= DUMPI_LABEL_LARGE ? out->calls[label - DUMPI_LABEL_LARGE] : state->default_mode;
    if (!set_on[DUMPI_CALL_Function_enter])
        out->calls[DUMPI_CALL_Function_enter] = out->tracing & TRACING_ENTER ? DUMPI_ENABLE : DUMPI_DISABLE;
    if (!set_on[DUMPI_CALL_Function_exit])
        out->calls[DUMPI_CALL_Function_exit] = out->tracing & TRACING_EXIT ? DUMPI_ENABLE : DUMPI_DISABLE;
}

void settings_parse(settings *out, char *const *environment, const char *path, char *text) {
    *out = (settings){.timestamps = DUMPI_TIME_FULL,
                      .statuses = DUMPI_ENABLE,
                      .callsites = true,
                      .folds = true,
                      .sync = SYNC_AUTO,
                      .pmpi = true,
                      .placement = true,
                      .tracing = TRACING_ENTER | TRACING_EXIT,
                      .buffer_size = STAGE_DEFAULT};
    loader state = {.out = out, .default_mode = DUMPI_ENABLE};
    apply_environment(&state, environment);
    if (text)
        apply_file(&state, path, text);
    resolve_calls(&state);
    /* A profile has no records to bound, and the flight recorder bounds them itself. */
    out->keep_bytes = out->profiles ? 0 : out->keep_bytes;
    out->max_size = out->profiles || out->keep_bytes ? 0 : out->max_size;
}

static bool read_conf(const char *path, buffer *text) {
    buffer_clear(text);
    if (!text_file_read(path, LARGEST_FILE, text))
        return false;
    if (text->length == LARGEST_FILE) {
        errno = EFBIG;
        return false;
    }
    return text_file_normalize(text);
}

void settings_load(settings *out) {
    buffer text = {0};
    const char *path = getenv(CONF_VARIABLE);
    bool found = path && *path && read_conf(path, &text);
    if (!found && path && *path)
        notice_hold("DUMPI_CONF: cannot read %s: %s; trying ./" DEFAULT_FILE, path, strerror(errno));
    if (!found && !(found = read_conf(path = DEFAULT_FILE, &text)) && errno != ENOENT)
        notice_hold("cannot read ./" DEFAULT_FILE ": %s; using the defaults", strerror(errno));
    settings_parse(out, environ, path, found ? (char *)text.bytes : NULL);
    buffer_free(&text);
}

void settings_free(settings *loaded) {
    free(loaded->fileroot);
    free(loaded->mesh_file);
    for (uint32_t i = 0; i < loaded->counter_count; i++)
        free(loaded->counters[i]);
    buffer_free(&loaded->chosen);
}
