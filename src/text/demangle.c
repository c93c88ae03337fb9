#include "text/demangle.h"

#include "base/text.h"

#include <ctype.h>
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
    bool is_too_long;
    jmp_buf way_out;
};

/* These forms of the demanglers hold no memory while they write punctuation, so leaving them then is safe. */
static void append(const char *piece, size_t length, void *user)
{
    struct name *name = user;
    name->is_too_long |= length >= MAX_NAME_BYTES - name->length;
    if (name->is_too_long && length > 0 && ispunct((unsigned char)piece[0]) && piece[0] != '_')
        longjmp(name->way_out, 1);
    /* An empty name in Rust's symbols comes as NULL. */
    if (name->is_too_long || length == 0)
        return;
    memcpy(name->text + name->length, piece, length);
    name->length += length;
    name->text[name->length] = '\0';
}

typedef int demangler_fn(const char *symbol, int options, demangle_callbackref append, void *user);

static bool write_name(demangler_fn *demangler, int options, const char *symbol, struct name *name)
{
    if (setjmp(name->way_out))
        return false;
    return demangler(symbol, options, append, name) && name->length > 0 && !name->is_too_long;
}

static char *name_by(demangler_fn *demangler, int options, const char *symbol)
{
    if (strlen(symbol) > MAX_SYMBOL_BYTES)
        return NULL;
    struct name name = {.text = malloc(MAX_NAME_BYTES)};
    if (name.text && write_name(demangler, options, symbol, &name))
        return name.text;
    free(name.text);
    return NULL;
}

char *demangle(const char *symbol)
{
    if (!text_starts(symbol, "_Z"))
        return NULL;
    return name_by(cplus_demangle_v3_callback, DMGL_PARAMS | DMGL_TYPES | DMGL_NO_RECURSE_LIMIT, symbol);
}

char *demangle_rust(const char *symbol)
{
    if (!text_starts(symbol, "_ZN") && !text_starts(symbol, "_R"))
        return NULL;
    return name_by(rust_demangle_callback, 0, symbol);
}
