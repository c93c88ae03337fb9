/* What the fuzz targets share. A target runs in a scratch folder of its own. docs/testing.md says how to add one. */
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include "tickscope/trace.h"

/* Each target defines this. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define FUZZ_REQUIRE(condition) ((condition) ? (void)0 : fuzz_abort(#condition, __FILE__, __LINE__))
_Noreturn void fuzz_abort(const char *condition, const char *file, int line);

void fuzz_save(const char *name, const uint8_t *data, size_t size);
/* Saves the parts of an input that join() of __init__.py made, under these names. Where parts are lacking, the last
 * files do not exist. */
#define FUZZ_SAVE_PARTS(data, size, ...) fuzz_save_parts(data, size, (const char *const[]){__VA_ARGS__, NULL})
void fuzz_save_parts(const uint8_t *data, size_t size, const char *const *names);

/* Callbacks that abort on text that is unsafe for a terminal. Output may hold line feeds and tabs. */
bool fuzz_write(void *user, const char *bytes, size_t length);
void fuzz_warning(void *user, const tks_warning *warning);
/* The same check for one line of text. Takes NULL. */
void fuzz_check_text(const char *text);

/* Loads the trace's first view as the viewer does, and asks for its tooltips and table cells. */
void fuzz_load(tks_trace *trace);

#endif
