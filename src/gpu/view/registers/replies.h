/* Parts of replies that name registers. Those that can fail do so when memory runs out, and set the request's error. */
#ifndef GPU_VIEW_REGISTERS_REPLIES_H
#define GPU_VIEW_REGISTERS_REPLIES_H

#include "family/request.h"
#include "gpu/code/registers/set.h"

/* Writes the text as a member, and frees it. */
bool reply_text(struct request *request, const char *key, struct out *text);
bool reply_parts(struct request *request, const char *key, unsigned first, amdgpu_parts parts);
/* The member "doubts": a phrase for each bit of enum amdgpu_doubt. */
void reply_doubts(struct json_writer *json, unsigned doubts);

#endif
