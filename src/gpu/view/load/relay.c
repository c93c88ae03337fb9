/* Filling the model costs about as much as decoding, so an engine that proves large gets a second thread for it. */
#include "gpu/decode/sink.h"
#include "gpu/view/load/engine.h"

enum { RECORDS_BEFORE_RELAY = 100000 };

struct message {
    bool is_piece;
    tks_gpu_piece piece;
    tks_gpu_event_kind kind;
    size_t event_count;
    int64_t content[]; /* the events, or the records and then the spans */
};

static void take_message(void *user, void *bytes)
{
    struct message *message = bytes;
    tks_gpu_piece *piece = &message->piece;
    if (!message->is_piece) {
        load_events(user, message->kind, message->content, message->event_count);
        return;
    }
    piece->records = (const tks_gpu_record *)message->content;
    piece->spans = (const tks_gpu_span *)(piece->records + piece->record_count);
    load_piece(user, piece);
}

static struct message *next_message(struct engine_load *engine, size_t content_bytes)
{
    struct message *message = relay_next(engine->relay, sizeof *message + content_bytes);
    if (!message)
        engine->loader->model->out_of_memory = true;
    return message;
}

static void copy_to(void *to, const void *from, size_t size)
{
    if (size > 0)
        memcpy(to, from, size);
}

/* While an engine waits for its turn all are busy, and the copying would only cost. */
static bool may_have_spare_processor(struct loader *loader)
{
    pthread_mutex_lock(&loader->lock);
    bool all_have_begun = loader->engines.count == loader->capture->engines.count;
    pthread_mutex_unlock(&loader->lock);
    return all_have_begun && loader->reader->options.threads > 1;
}

void load_relay_piece(struct engine_load *engine, const tks_gpu_piece *piece)
{
    size_t record_bytes = piece->record_count * sizeof *piece->records;
    size_t span_bytes = piece->span_count * sizeof *piece->spans;
    if (!engine->relay) {
        load_piece(engine, piece);
        engine->records_alone += piece->record_count;
        if (engine->records_alone >= RECORDS_BEFORE_RELAY) {
            engine->relay = may_have_spare_processor(engine->loader) ? relay_start(take_message, engine) : NULL;
            engine->records_alone = 0;
        }
        return;
    }
    struct message *message = next_message(engine, record_bytes + span_bytes);
    if (!message)
        return;
    *message = (struct message){.is_piece = true, .piece = *piece};
    copy_to(message->content, piece->records, record_bytes);
    copy_to((char *)message->content + record_bytes, piece->spans, span_bytes);
}

void load_relay_events(struct engine_load *engine, tks_gpu_event_kind kind, const void *events, size_t count)
{
    if (!engine->relay) {
        load_events(engine, kind, events, count);
        return;
    }
    struct message *message = next_message(engine, count * att_event_sizes[kind]);
    if (!message)
        return;
    *message = (struct message){.kind = kind, .event_count = count};
    copy_to(message->content, events, count * att_event_sizes[kind]);
}
