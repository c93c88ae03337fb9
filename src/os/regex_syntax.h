#ifndef OS_REGEX_SYNTAX_H
#define OS_REGEX_SYNTAX_H

#include <regex.h>

/* For regcomp(): POSIX's extended syntax with \w, \s and \b, which macOS takes for plain letters unless it is asked. */
#ifdef REG_ENHANCED
#define REGEX_SYNTAX (REG_EXTENDED | REG_ENHANCED)
#else
#define REGEX_SYNTAX REG_EXTENDED
#endif

#endif
