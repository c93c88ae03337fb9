/* Memory for what a model keeps until its end. Unlike an arena's it is not cleared, and comes in huge pages where the
 * system has them: faulting in small ones would cost more than filling them. Zeroed is empty. */
#ifndef MODEL_SLAB_H
#define MODEL_SLAB_H

#include "base/array.h"

/* Also how many bytes after an allocation may be read. */
enum { SLAB_ALIGNMENT = 32 };

struct slab {
    ARRAY(void *) chunks;
    char *next;
    size_t room, total;
};

/* NULL when memory runs out. */
void *slab_alloc(struct slab *slab, size_t size);
void slab_free(struct slab *slab);

#endif
