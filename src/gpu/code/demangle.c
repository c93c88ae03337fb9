#include "gpu/code/demangle.h"

#include "base/text.h"

#include <setjmp.h>
#include <stdlib.h>

/* Not the C++ runtime's demangler: that of GCC 12 knows no _Float16, and refuses the long names of template kernels. */
#define HAVE_DECL_BASENAME 1
#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

/* The demangler's stack grows with the symbol, and a short symbol can stand for an endless name. */
enum { MAX_SYMBOL_BYTES = 8192, MAX_NAME_BYTES = 256 * 1024 };

struct name {
    char *text;
    size_t length;
    jmp_buf too_long; /* this form of the demangler allocates nothing, so leaving it is safe */
};

static void append(const char *piece, size_t length, void *user)
{
    struct name *name = user;
    if (length >= MAX_NAME_BYTES - name->length)
        longjmp(name->too_long, 1);
    memcpy(name->text + name->length, piece, length);
    name->length += length;
    name->text[name->length] = '\0';
}

static bool write_name(const char *symbol, struct name *name)
{
    if (setjmp(name->too_long))
        return false;
    return cplus_demangle_v3_callback(symbol, DMGL_PARAMS | DMGL_TYPES | DMGL_NO_RECURSE_LIMIT, append, name) &&
           name->length > 0;
}

char *demangle(const char *symbol)
{
    if (!text_starts(symbol, "_Z") || strlen(symbol) > MAX_SYMBOL_BYTES)
        return NULL;
    struct name name = {.text = malloc(MAX_NAME_BYTES)};
    if (name.text && write_name(symbol, &name))
        return name.text;
    free(name.text);
    return NULL;
}
