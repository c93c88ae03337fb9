/* Source lines and inlined calls from DWARF. */
#ifndef AMDGPU_SOURCE_LINES_H
#define AMDGPU_SOURCE_LINES_H

#include "amdgpu/object.h"
#include "amdgpu/program.h"

/* Sets `source` of the instructions of one function, where the object knows it. False when memory runs out. */
bool amdgpu_find_source_lines(const struct amdgpu_object *object, struct amdgpu_program *program,
                              amdgpu_instructions *instructions);

#endif
