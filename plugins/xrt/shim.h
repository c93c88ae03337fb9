/* What the plugin asks of XRT, whose interface for that is C++.
 *
 * Each symbol is looked up when it is needed, since one missing import would stop the whole plugin from loading.
 * Nothing here throws: where XRT lacks a symbol or throws, the answer is false, NULL or 0. Texts and bytes are new
 * copies with a zero after them. */
#ifndef XRT_SHIM_H
#define XRT_SHIM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

void shim_warn(const char *text);

/* How often an answer was lost for lack of memory. A caller that takes NULL for "there is none" checks this. */
unsigned shim_memory_failures(void);

bool shim_flag(const char *key);
char *shim_setting(const char *key);
/* Sets the key, unless the user has. */
void shim_set_default(const char *key, const char *value);

bool shim_slot(void *context, uint32_t *slot);
unsigned shim_columns(void *context);

/* "" for an ELF that was loaded from memory. */
char *shim_elf_path(const void *elf);
char *shim_elf_section(const void *elf, const char *name, size_t *size);
uint8_t shim_elf_os_abi(const void *elf);

/* "KERNEL:INSTANCE". It is not known until the run is constructed. */
char *shim_instance(void *run);
/* XRT compiles the script at once. On failure `why` gets the reason. */
bool shim_attach(void *run, const char *path, char *why, size_t capacity);
/* Takes the run's script away. XRT 2.25 cannot do that. */
bool shim_detach(void *run);

#ifdef __cplusplus
}
#endif

#endif
