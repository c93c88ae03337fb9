/* A symbol as people know its function. */
#ifndef APPLE_SYMBOLS_READABLE_NAME_H
#define APPLE_SYMBOLS_READABLE_NAME_H

#include "base/out.h"

/* Appends the symbol demangled, or as it is. Swift needs the demangler in its own runtime, which is looked for once:
 * in the file that $TICKSCOPE_SWIFT names, or else where the system keeps it. */
void out_readable_name(struct out *out, const char *symbol);

/* Whether it is a symbol of Swift, and there is no demangler for that. */
bool stays_mangled(const char *symbol);

/* The symbol in a form that gives the same readable name on a machine without Swift's runtime. */
void out_portable_name(struct out *out, const char *symbol);

#endif
