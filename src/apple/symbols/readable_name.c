#include "apple/symbols/readable_name.h"

#include "base/text.h"
#include "text/demangle.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>

enum { MAX_SWIFT_SYMBOL_BYTES = 4096, RUST_HASH_DIGITS = 16 };

/* Gives a new string, or NULL, when it is passed no buffer. */
typedef char *swift_demangle_fn(const char *symbol, size_t length, char *buffer, size_t *buffer_size, uint32_t flags);
static swift_demangle_fn *swift_demangle;

static void load_swift(void)
{
#ifdef __APPLE__
    const char *usual = "/usr/lib/swift/libswiftCore.dylib";
#else
    const char *usual = "libswiftCore.so";
#endif
    const char *chosen = getenv("TICKSCOPE_SWIFT");
    void *library = dlopen(chosen && chosen[0] ? chosen : usual, RTLD_LAZY | RTLD_LOCAL);
    void *function = library ? dlsym(library, "swift_demangle") : NULL;
    memcpy((void *)&swift_demangle, (const void *)&function, sizeof function);
}

static bool has_swift_demangler(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_swift);
    return swift_demangle != NULL;
}

static bool is_of_swift(const char *symbol)
{
    symbol += symbol[0] == '_';
    return text_starts(symbol, "$s") || text_starts(symbol, "$S") || text_starts(symbol, "$e");
}

bool stays_mangled(const char *symbol)
{
    return is_of_swift(symbol) && !has_swift_demangler();
}

/* Frees `name`, which may be NULL. Returns whether there was one. */
static bool take_name(struct out *out, const char *start, char *name)
{
    if (!name)
        return false;
    out_text(out, start);
    out_text(out, name);
    free(name);
    return true;
}

/* Clang names a block after the function that holds it. */
static bool out_block(struct out *out, const char *symbol)
{
    const char *block = strstr(symbol, "_block_invoke");
    if (!block)
        return false;
    char *holder = strndup(symbol, (size_t)(block - symbol));
    out->failed |= !holder;
    bool is_named = holder && take_name(out, "invocation function for block in ", demangle(holder));
    free(holder);
    return is_named;
}

/* Instruments takes an old Rust symbol for one of C++, which leaves "_$LT$T$GT$::next::h0123456789abcdef". */
static bool out_half_demangled_rust(struct out *out, const char *name)
{
    size_t length = strlen(name), ending = strlen("::h") + RUST_HASH_DIGITS;
    if (length <= ending || !text_starts(name + length - ending, "::h"))
        return false;
    struct out symbol = {0};
    out_text(&symbol, "_ZN");
    for (const char *part = name; part;) {
        const char *end = strstr(part, "::");
        int part_length = (int)(end ? (size_t)(end - part) : strlen(part));
        out_format(&symbol, "%d%.*s", part_length, part_length, part);
        part = end ? end + 2 : NULL;
    }
    out_char(&symbol, 'E');
    out->failed |= !out_string(&symbol);
    bool is_named = !symbol.failed && take_name(out, "", demangle_rust(symbol.text.items));
    out_free(&symbol);
    return is_named;
}

static bool out_demangled(struct out *out, const char *symbol)
{
    if (is_of_swift(symbol)) {
        symbol += symbol[0] == '_';
        size_t length = strlen(symbol);
        return length <= MAX_SWIFT_SYMBOL_BYTES && has_swift_demangler() &&
               take_name(out, "", swift_demangle(symbol, length, NULL, NULL, 0));
    }
    /* Mach-O puts an underscore before each symbol, and a block's has two more. */
    const char *bare = symbol;
    while (text_starts(bare, "__"))
        bare++;
    if (take_name(out, "", demangle_rust(bare)) || take_name(out, "", demangle(bare)))
        return true;
    return out_block(out, bare) || out_half_demangled_rust(out, symbol);
}

void out_readable_name(struct out *out, const char *symbol)
{
    errno = 0;
    if (out_demangled(out, symbol))
        return;
    /* A demangler gives NULL for a lack of memory too. */
    out->failed |= errno == ENOMEM;
    out_text(out, symbol);
}

void out_portable_name(struct out *out, const char *symbol)
{
    if (is_of_swift(symbol))
        out_readable_name(out, symbol);
    else
        out_text(out, symbol);
}
