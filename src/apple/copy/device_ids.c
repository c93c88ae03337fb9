#include "apple/copy/device_ids.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

/* A name as short as "iPhone" occurs by chance. Ids are longer than this. */
enum { MIN_DEVICE_ID_BYTES = 12 };

void device_ids_add(struct device_ids *ids, const char *text, size_t length)
{
    if (length < MIN_DEVICE_ID_BYTES || length > MAX_DEVICE_ID_BYTES || ids->count == MAX_DEVICE_IDS)
        return;
    for (size_t i = 0; i < ids->count; i++)
        if (strncasecmp(ids->texts[i], text, length) == 0 && !ids->texts[i][length])
            return;
    memcpy(ids->texts[ids->count++], text, length);
}

void device_ids_mask(const struct device_ids *ids, char *bytes, size_t size)
{
    for (size_t i = 0; i < ids->count; i++) {
        const char *id = ids->texts[i];
        size_t length = strlen(id);
        int first = tolower((unsigned char)id[0]);
        for (size_t at = 0; at + length <= size; at++)
            if (tolower((unsigned char)bytes[at]) == first && strncasecmp(bytes + at, id, length) == 0)
                memset(bytes + at, 'X', length);
    }
}
