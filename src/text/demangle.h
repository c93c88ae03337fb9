/* The names of C++ and Rust symbols. */
#ifndef TEXT_DEMANGLE_H
#define TEXT_DEMANGLE_H

/* These give a new string, or NULL if the symbol is not mangled in that way, or it or its name is past the limits. */
char *demangle(const char *symbol);
/* Without the hash that makes a symbol unique, so that a function has one name in every build. */
char *demangle_rust(const char *symbol);

#endif
