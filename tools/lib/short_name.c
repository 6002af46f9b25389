#include "lib/short_name.h"

#include "lib/memory.h"
#include "lib/output.h"
#include <ctype.h>

/* With the brackets. */
enum { LONGEST_ARGUMENTS = 24 };

typedef struct shortener {
    const char *start, *at; /* `at` is NULL after a bracket that is never closed */
    output out;
    bool has_parameters, has_prefix, is_conversion;
} shortener;

static size_t length_if(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0 ? strlen(start) : 0;
}

static bool is_in_word(char letter) {
    return isalnum((unsigned char)letter) || letter == '_';
}

/* The length of "operator" and its sign, if that word starts at `at`. */
static size_t operator_length(const char *start, const char *at) {
    /* Each stands before those that it starts with. */
    static const char *const signs[] = {"()", "[]", "<=>", "<<=", ">>=", "->*",   "<<",     ">>",
                                        "<=", ">=", "->",  "<",   ">",   "\"\" ", " new[]", " delete[]"};
    size_t length = *at == 'o' ? length_if(at, "operator") : 0;
    if (!length || is_in_word(at[length]) || (at > start && is_in_word(at[-1])))
        return 0;
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (length_if(at + length, signs[i]))
            return length + strlen(signs[i]);
    return length + strspn(at + length, "+-*/%^&|~!=,");
}

/* Past the bracket that closes the one at `at`, or NULL. Inside other brackets, < and > may be comparisons.
 */
static const char *past_brackets(const char *start, const char *at) {
    size_t angles = 0, others = 0;
    do {
        size_t skipped = operator_length(start, at);
        if (!*at || (strchr(")]}", *at) && !others))
            return NULL;
        if (strchr("([{", *at))
            others++;
        else if (strchr(")]}", *at))
            others--;
        else if (!others && *at == '<')
            angles++;
        else if (!others && *at == '>')
            angles--;
        at += skipped ? skipped : 1;
    } while (angles || others);
    return at;
}

static void copy(shortener *name, size_t length) {
    output_bytes(&name->out, name->at, length);
    name->at += length;
}

static void copy_operator(shortener *name, size_t length) {
    copy(name, length);
    if (length_if(name->at, " <"))
        copy(name, 1);
    else
        name->is_conversion = *name->at == ' ';
}

static void copy_arguments(shortener *name) {
    const char *end = past_brackets(name->start, name->at);
    if (end && end - name->at <= LONGEST_ARGUMENTS && !memchr(name->at, '(', (size_t)(end - name->at)))
        output_bytes(&name->out, name->at, (size_t)(end - name->at));
    else
        output_text(&name->out, "<...>");
    name->at = end;
}

/* Such as {lambda(int)#1} or {unnamed type#1}. */
static void copy_braces(shortener *name) {
    const char *end = past_brackets(name->start, name->at);
    while (end && name->at && name->at < end)
        if (*name->at == '(')
            name->at = past_brackets(name->start, name->at);
        else
            copy(name, 1);
    name->at = end;
}

static void drop_prefix(shortener *name, const char *end) {
    output_clear(&name->out);
    name->has_prefix = true;
    name->at = end;
}

/* Returns whether a local name follows. */
static bool drop_parameters(shortener *name) {
    static const char *const qualifiers[] = {" const", " volatile", " restrict", " &&", " &"};
    name->at = past_brackets(name->start, name->at);
    name->has_parameters = true;
    name->is_conversion = false;
    for (size_t i = 0; name->at && i < COUNT_OF(qualifiers); i++)
        name->at += length_if(name->at, qualifiers[i]);
    return name->at && length_if(name->at, "::");
}

/* A parenthesis with no name before it belongs to a returned pointer to a function. */
static bool ends_return_type(const shortener *name) {
    return *name->at == '(' ? !output_length(&name->out) : strchr(" *&", *name->at) && !name->is_conversion;
}

/* Returns whether the name goes on. */
static bool step(shortener *name) {
    const char *at = name->at;
    size_t length;
    if ((length = operator_length(name->start, at)))
        copy_operator(name, length);
    else if ((length = length_if(at, "(anonymous namespace)::")))
        name->at += length;
    else if (length_if(at, "[abi:"))
        name->at = past_brackets(name->start, at);
    else if ((length = length_if(at, "decltype (")) || (length = length_if(at, "decltype(")))
        drop_prefix(name, past_brackets(name->start, at + length - 1));
    else if (*at == '<')
        copy_arguments(name);
    else if (*at == '{')
        copy_braces(name);
    else if (name->is_conversion && length_if(at, " ("))
        copy(name, strcspn(at, ")") + (strchr(at, ')') != NULL));
    else if (ends_return_type(name))
        drop_prefix(name, at + 1);
    else if (*at == '(')
        return drop_parameters(name);
    else
        copy(name, 1);
    return name->at && *name->at;
}

char *short_name_of(const char *function) {
    shortener name = {function, function, .out = output_in_memory()};
    while (*function && step(&name)) {
    }
    bool is_understood = name.at && output_length(&name.out) && (name.has_parameters || !name.has_prefix);
    char *found = memory_copy_text(is_understood ? output_string(&name.out) : function);
    output_free(&name.out);
    return found;
}
