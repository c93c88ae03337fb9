/* The words for what a mnemonic spells out: its types, its relation, its size and its shape. */
#ifndef GPU_CODE_HELP_PHRASES_H
#define GPU_CODE_HELP_PHRASES_H

#include <stdbool.h>
#include <stddef.h>

enum { AMDGPU_MAX_PHRASE = 160 };

/* Fills `phrase` for the mark, such as "{in}", at the start of `mark` (opcodes.h). False if the mnemonic has none. */
bool amdgpu_phrase_for(const char *mark, const char *mnemonic, char phrase[AMDGPU_MAX_PHRASE]);

#endif
