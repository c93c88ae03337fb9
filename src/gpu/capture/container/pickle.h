/* Reading the objects of a Python pickle, protocols 2 to 5, without calling or importing anything that it names.
 *
 * It keeps only what a caller can ask for. The caller lists the words that matter to it: names of classes, and keys.
 * Texts and bytes stay in the file, and the items of lists and sets are dropped. Nothing recurses, so depth is free. */
#ifndef GPU_CAPTURE_CONTAINER_PICKLE_H
#define GPU_CAPTURE_CONTAINER_PICKLE_H

#include "base/arena.h"
#include "os/input.h"

enum pickle_kind {
    PICKLE_ABSENT,
    PICKLE_OTHER,
    PICKLE_INTEGER, /* also False and True. One that needs more than 64 bits is PICKLE_OTHER */
    PICKLE_TEXT,
    PICKLE_BYTES,
    PICKLE_DICTIONARY,
    /* These are the reader's own. */
    PICKLE_LATIN_BYTES,
    PICKLE_SHORT_TUPLE,
    PICKLE_GLOBAL,
    PICKLE_INSTANCE,
};

struct pickle_value {
    uint64_t kind : 8;
    uint64_t word : 8;  /* of a text, global or instance: its place among the words, or 0 */
    uint64_t size : 48; /* of a text or bytes, as they are stored; of a short tuple */
    union {
        uint64_t integer; /* in two's complement */
        uint64_t offset;
        struct pickle_dictionary *dictionary;
        const struct pickle_value *items;
    };
};

struct pickle_visitor {
    const char *const *words; /* fewer than 200, and the first is not used */
    size_t word_count;
    /* An instance of a class that is named by a word has got its fields. False, with an error, stops the reading. */
    bool (*on_instance)(void *user, unsigned class_word, struct pickle_value fields, tks_error *error);
    void *user;
    uint64_t most_bytes; /* of memory for the values */
};

/* Whether these 2 bytes start a pickle of a protocol that can be read. */
bool pickle_has_signature(const uint8_t *start);

/* The input must be quick to read in any order. After a failure, the instances before the fault have been visited, and
 * `*is_cut` says whether the fault is an early end. A dictionary is valid only while it is visited. */
bool pickle_read(struct input input, const struct pickle_visitor *visitor, bool *is_cut, tks_error *error);

/* PICKLE_ABSENT unless it is a dictionary that has the word as a key. */
struct pickle_value pickle_member(struct pickle_value dictionary, unsigned word);

/* Whether it is a bytes object or a bytearray. */
bool pickle_is_bytes(struct pickle_value value);
/* The content of one, as a part of the pickle that `reader` has open. Protocol 2 has no bytes and spells them as text,
 * so there it is a copy in `arena`. */
bool pickle_bytes(struct input_reader *reader, struct pickle_value value, struct arena *arena, struct input *bytes,
                  tks_error *error);

#endif
