/* Each uC has a block of pages, then its host buffers. A page starts with one word for each probe type, whose top half
 * links to the first probe of that type; jprobes and tracepoints link on in the same way. */
#include "npu/script/compile.h"

enum { NO_LINK = 0xffff, JPROBE_MARK = 0x12345678, FIRST_LATE_TRACEPOINT = 12, LAST_PAGE = 1, UC_COUNT = 256 };

/* The order of probes in a uC's pages. */
enum stage { STAGE_BEGIN, STAGE_EARLY_TRACEPOINTS, STAGE_JPROBES, STAGE_LATE_TRACEPOINTS, STAGE_END, STAGE_COUNT };

struct compiler {
    struct aie_script *script;
    struct aie_control_buffer *buffer;
    uint64_t address;
    /* For each probe, where its entries in `read_offsets` start: one for each read_mem without a declared buffer. */
    size_t *first_read;
    ARRAY(uint32_t) read_offsets;
    size_t page, links[AIE_PAGE_HEADER_WORDS]; /* the current page, and the word that links to each type's next probe */
    uint32_t jprobes_in_page;
    bool out_of_memory;
};

static void put(struct compiler *compiler, uint32_t word, size_t count)
{
    compiler->out_of_memory |= !ARRAY_RESERVE(&compiler->buffer->words, compiler->buffer->words.count + count);
    while (!compiler->out_of_memory && count-- > 0)
        compiler->buffer->words.items[compiler->buffer->words.count++] = word;
}

static bool reads_into_new_room(const struct aie_statement *statement)
{
    return statement->action == AIE_DO_READ_MEM && !statement->buffer;
}

/* XRT gives out host offsets as it parses: statement by statement, to each probe of the header in turn. */
static void give_block_offsets(struct compiler *compiler, const struct aie_block *block, uint32_t *next_offset)
{
    const struct aie_probe *probes = compiler->script->probes.items + block->first_probe;
    size_t reads = 0, end = compiler->read_offsets.count;
    for (size_t i = 0; i < block->statement_count; i++)
        reads += reads_into_new_room(aie_statement_at(compiler->script, block, i));
    for (size_t k = 0; k < block->probe_count; k++) {
        compiler->first_read[block->first_probe + k] = end;
        end += probes[k].dropped ? 0 : reads;
    }
    compiler->out_of_memory |= !ARRAY_RESERVE(&compiler->read_offsets, end + 1);
    if (compiler->out_of_memory || !compiler->read_offsets.items)
        return;
    compiler->read_offsets.count = end;
    for (size_t i = 0, read = 0; i < block->statement_count; i++) {
        const struct aie_statement *statement = aie_statement_at(compiler->script, block, i);
        if (statement->action == AIE_DO_DECLARE) {
            uint32_t uc = probes[block->probe_count - 1].uc;
            statement->buffer->offset = next_offset[uc];
            next_offset[uc] += 4 * statement->buffer->length;
        }
        if (!reads_into_new_room(statement))
            continue;
        for (size_t k = 0; k < block->probe_count; k++) {
            if (probes[k].dropped)
                continue;
            compiler->read_offsets.items[compiler->first_read[block->first_probe + k] + read] =
                next_offset[probes[k].uc];
            next_offset[probes[k].uc] += 4 * statement->operands[1];
        }
        read++;
    }
}

static void open_page(struct compiler *compiler)
{
    compiler->page = compiler->buffer->words.count;
    compiler->jprobes_in_page = 0;
    for (uint32_t type = 0; type < AIE_PAGE_HEADER_WORDS; type++) {
        compiler->links[type] = compiler->page + type;
        put(compiler, (uint32_t)NO_LINK << 16 | type << 8, 1);
    }
}

static void close_page(struct compiler *compiler, bool is_last)
{
    if (compiler->out_of_memory)
        return;
    uint32_t *header = compiler->buffer->words.items + compiler->page;
    uint32_t used = (uint32_t)(compiler->buffer->words.count - compiler->page);
    header[0] |= (compiler->jprobes_in_page >> 8) << 1 | (is_last ? LAST_PAGE : 0);
    header[1] |= compiler->jprobes_in_page & 0xff;
    header[2] |= used >> 8;
    header[3] |= used & 0xff;
    put(compiler, 0, is_last ? 0 : AIE_PAGE_WORDS - used);
}

/* Host addresses stay zero until the size of the uC's pages is known. */
static void put_actions(struct compiler *compiler, const struct aie_block *block)
{
    uint64_t left = block->words;
    for (size_t i = 0; i < block->statement_count; i++) {
        const struct aie_statement *statement = aie_statement_at(compiler->script, block, i);
        if (statement->words == 0)
            continue;
        left -= statement->words;
        put(compiler, (uint32_t)(left == 0) << 16 | statement->action, 1);
        for (size_t k = 0; k < statement->operand_count; k++)
            put(compiler, statement->operands[k], 1);
        put(compiler, AIE_UNFILLED, statement->slots);
        put(compiler, 0, statement->words - 1 - statement->operand_count - statement->slots);
    }
}

static void put_probe(struct compiler *compiler, uint32_t index)
{
    const struct aie_probe *probe = &compiler->script->probes.items[index];
    const struct aie_block *block = aie_block_of(compiler->script, probe);
    struct aie_control_buffer *buffer = compiler->buffer;
    /* XRT asks for one word more than the end probe uses. */
    uint64_t needed = aie_probe_words(compiler->script, probe) + (block->type == AIE_END);
    if (buffer->words.count - compiler->page + needed > AIE_PAGE_WORDS) {
        close_page(compiler, false);
        open_page(compiler);
    }
    if (compiler->out_of_memory)
        return;
    uint32_t *link = &buffer->words.items[compiler->links[block->type]];
    *link = (uint32_t)(buffer->words.count - compiler->page) << 16 | (*link & 0xffff);
    compiler->links[block->type] = buffer->words.count;
    if (block->type == AIE_JPROBE || block->type == AIE_TRACEPOINT) {
        put(compiler, (uint32_t)NO_LINK << 16 | block->type << 8, 1);
        put(compiler, block->type == AIE_JPROBE ? probe->offset << 16 | probe->page : probe->number << 16, 1);
        put(compiler, JPROBE_MARK, block->type == AIE_JPROBE);
        compiler->jprobes_in_page += block->type == AIE_JPROBE;
    }
    buffer->actions[index] = buffer->words.count;
    put_actions(compiler, block);
}

/* Fills in the probe's host addresses, and appends the host memory that its actions bring. */
static void put_host_memory(struct compiler *compiler, uint32_t index, uint64_t host_address)
{
    const struct aie_block *block = aie_block_of(compiler->script, &compiler->script->probes.items[index]);
    size_t end = compiler->buffer->actions[index], read = compiler->first_read[index];
    for (size_t i = 0; i < block->statement_count && !compiler->out_of_memory; i++) {
        const struct aie_statement *statement = aie_statement_at(compiler->script, block, i);
        const struct aie_buffer *host = statement->buffer;
        end += statement->words;
        if (statement->words == 0 || (!host && statement->action != AIE_DO_READ_MEM))
            continue;
        uint64_t address = host_address + (host ? host->offset : compiler->read_offsets.items[read++]);
        uint32_t *words = compiler->buffer->words.items;
        words[end - 1] = (uint32_t)(statement->half == AIE_HIGH ? address >> 32 : address);
        if (!statement->half)
            words[end - 2] = (uint32_t)(address >> 32);
        if (!host)
            put(compiler, AIE_UNFILLED, statement->operands[1]);
        else if (statement->action == AIE_DO_WRITE_MEM || statement->half == AIE_LOW)
            for (size_t k = 0; k < host->length; k++)
                put(compiler, host->words ? host->words[k] : AIE_UNFILLED, 1);
    }
}

static enum stage stage_of(const struct aie_script *script, const struct aie_probe *probe)
{
    enum aie_probe_type type = aie_block_of(script, probe)->type;
    if (type == AIE_TRACEPOINT)
        return probe->number < FIRST_LATE_TRACEPOINT ? STAGE_EARLY_TRACEPOINTS : STAGE_LATE_TRACEPOINTS;
    return type == AIE_BEGIN ? STAGE_BEGIN : type == AIE_END ? STAGE_END : STAGE_JPROBES;
}

static void put_uc(struct compiler *compiler, const uint32_t *order, size_t count)
{
    const struct aie_script *script = compiler->script;
    for (size_t i = count; i-- > 0;) {
        const struct aie_probe *probe = &script->probes.items[order[i]];
        if (aie_block_of(script, probe)->type == AIE_PROFILE) {
            put(compiler, (uint32_t)NO_LINK << 16 | AIE_PROFILE << 8, 1);
            put(compiler, probe->number, 1);
            put(compiler, 0, AIE_PAGE_WORDS - 2);
            return;
        }
    }
    open_page(compiler);
    for (enum stage stage = 0; stage < STAGE_COUNT; stage++) {
        for (size_t i = 0; i < count; i++) {
            const struct aie_probe *probe = &script->probes.items[order[i]];
            if (stage_of(script, probe) == stage && aie_probe_words(script, probe) > 0)
                put_probe(compiler, order[i]);
        }
    }
    close_page(compiler, true);
    uint64_t host_address = compiler->address + 4 * (uint64_t)compiler->buffer->words.count;
    for (size_t i = 0; i < count; i++)
        if (compiler->buffer->actions[order[i]])
            put_host_memory(compiler, order[i], host_address);
}

bool aie_compile(struct aie_script *script, uint64_t address, struct aie_control_buffer *buffer, tks_error *error)
{
    size_t count = script->probes.count;
    *buffer = (struct aie_control_buffer){.actions = calloc(count + 1, sizeof *buffer->actions)};
    struct compiler compiler = {
        .script = script, .buffer = buffer, .address = address, .first_read = calloc(count + 1, sizeof(size_t))};
    uint32_t *order = aie_probes_by_uc(script), next_offset[UC_COUNT] = {0};
    compiler.out_of_memory = !buffer->actions || !compiler.first_read || !order;
    for (size_t i = 0; !compiler.out_of_memory && i < script->blocks.count; i++)
        give_block_offsets(&compiler, &script->blocks.items[i], next_offset);
    for (size_t i = 0, end; !compiler.out_of_memory && i < count; i = end) {
        for (end = i; end < count && script->probes.items[order[end]].uc == script->probes.items[order[i]].uc;)
            end++;
        put_uc(&compiler, order + i, end - i);
    }
    free(order);
    free(compiler.first_read);
    free(compiler.read_offsets.items);
    return !compiler.out_of_memory || fail_memory(error);
}

void aie_control_buffer_free(struct aie_control_buffer *buffer)
{
    free(buffer->words.items);
    free(buffer->actions);
    *buffer = (struct aie_control_buffer){0};
}
