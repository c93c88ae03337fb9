/* C++ names. */
#ifndef GPU_CODE_DEMANGLE_H
#define GPU_CODE_DEMANGLE_H

/* A new string, or NULL if the symbol is not mangled, or it or its name is past the limits. */
char *demangle(const char *symbol);

#endif
