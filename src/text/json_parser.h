/* A YAJL parser that survives a lack of memory. YAJL itself uses each allocation unchecked. */
#ifndef TEXT_JSON_PARSER_H
#define TEXT_JSON_PARSER_H

#include <stdbool.h>
#include <yajl/yajl_parse.h>

/* Makes a parser that takes any bytes in strings, and gives it to `use`. False if memory ran out inside YAJL. Then
 * `use` was left in the middle of its call to YAJL, so it may itself hold nothing that needs freeing. */
bool json_with_parser(const yajl_callbacks *callbacks, void (*use)(void *context, yajl_handle parser), void *context);

#endif
