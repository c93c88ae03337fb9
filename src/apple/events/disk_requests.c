#include "apple/events/disk_requests.h"

#include "apple/events/pairs.h"

enum { REQUEST_COST = 2 * sizeof(tks_kdebug_record) };

static void keep_request(struct kdebug_decoder *decoder, uint64_t buffer, const tks_kdebug_record *record)
{
    /* A buffer that is still waiting has lost its completion. */
    tks_kdebug_record *request = id_map_get(&decoder->disk_requests, buffer);
    if (request) {
        *request = *record;
        return;
    }
    if (!kdebug_remember(decoder->source, REQUEST_COST, "unfinished events"))
        return;
    request = malloc(sizeof *request);
    if (!request || !id_map_set(&decoder->disk_requests, buffer, request)) {
        free(request);
        kdebug_fail_memory(decoder->source);
        return;
    }
    *request = *record;
}

static void free_request(struct kdebug_decoder *decoder, tks_kdebug_record *request)
{
    free(request);
    decoder->source->memory_budget += REQUEST_COST;
}

const struct kdebug_event *kdebug_take_disk_record(struct kdebug_decoder *decoder, const tks_kdebug_record *record)
{
    struct kdebug_disk_io io;
    if (!kdebug_disk_io_of(record, &io))
        return NULL;
    if (!io.is_completion) {
        keep_request(decoder, io.buffer, record);
        return NULL;
    }
    tks_kdebug_record *request = id_map_get(&decoder->disk_requests, io.buffer);
    const struct kdebug_codes *built_in = decoder->codes->built_in;
    struct kdebug_pair *pair = &decoder->single;
    kdebug_reset_pair(pair, request ? built_in->disk_io : built_in->disk_completion, request ? request : record);
    if (request) {
        id_map_remove(&decoder->disk_requests, io.buffer);
        free_request(decoder, request);
    }
    const struct kdebug_process *process = kdebug_process_of(decoder->threads, pair->first.tid);
    decoder->event = (struct kdebug_event){.pair = pair, .last = record, .process = process};
    return kdebug_selects_process(decoder->threads, process) ? &decoder->event : NULL;
}

void kdebug_forget_disk_requests(struct kdebug_decoder *decoder)
{
    struct id_map *requests = &decoder->disk_requests;
    for (size_t i = 0; requests->entries && i < requests->capacity; i++)
        if (requests->entries[i].value)
            free_request(decoder, requests->entries[i].value);
    id_map_free(requests);
    *requests = (struct id_map){0};
}
