/* Splits MLIR text into operations. It knows no grammar, only that the name of an operation has a dot, and that all up
 * to the next such name belongs to it. That is enough for the few that set up tracing, in every version's syntax. */
#ifndef NPU_EVENTS_DESIGN_OPERATIONS_H
#define NPU_EVENTS_DESIGN_OPERATIONS_H

#include "text/json_cursor.h"

/* A word, or what stands between quotes. Its length is 0 if there is none. */
typedef struct json_span mlir_token;

enum { MLIR_MAX_ARGUMENTS = 4, MLIR_MAX_ATTRIBUTES = 48 };

struct mlir_operation {
    mlir_token name;
    mlir_token result;                        /* "%0" */
    mlir_token arguments[MLIR_MAX_ARGUMENTS]; /* its first words that are neither attributes nor types */
    struct {
        mlir_token key, value;
    } attributes[MLIR_MAX_ATTRIBUTES];
    size_t attribute_count;
};

struct mlir_cursor {
    const char *at; /* in a terminated text */
    mlir_token next_name, next_result;
};

/* False at the text's end. */
bool mlir_next_operation(struct mlir_cursor *cursor, struct mlir_operation *operation);
mlir_token mlir_attribute(const struct mlir_operation *operation, const char *key);
/* Takes a decimal or 0x number. A negative one gives the bits that an i32 has. */
bool mlir_number(mlir_token token, uint32_t *number);

#endif
