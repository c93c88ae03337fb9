/* The vector and the plain sieve against the rule itself. No cmocka, so that it also builds for another processor. */
#include "apple/events/sieve.h"
#include "base/cpu.h"

#include <stdio.h>
#include <string.h>

enum { ROUNDS = 20000, MOST_RECORDS = 40 };

static uint64_t random_word(void)
{
    static uint64_t state = 1;
    state = state * UINT64_C(6364136223846793005) + 1;
    return state ^ state >> 32;
}

/* Often one that is equal to another in one half only, or at the edge of a signed or unsigned range. */
static uint64_t awkward_word(void)
{
    static const uint64_t bases[] = {0, UINT64_C(1) << 32, UINT64_C(1) << 63, UINT64_C(0xffff0000)};
    return random_word() % 8 ? bases[random_word() % 4] + random_word() % 3 - 1 : random_word();
}

static bool passes(const struct kdebug_sieve *sieve, const tks_kdebug_record *record)
{
    return record->timestamp >= sieve->first_tick && record->timestamp <= sieve->last_tick &&
           sieve->table[record->debugid >> 16] &
               (record->tid == sieve->tid ? sieve->wanted_of_tid : sieve->wanted_of_others);
}

int main(void)
{
    static uint8_t table[KDEBUG_SIEVE_TABLE_BYTES];
    for (size_t i = 0; i < sizeof table; i++)
        table[i] = (uint8_t)random_word();
    size_t passed = 0;
    for (int round = 0; round < ROUNDS; round++) {
        struct kdebug_sieve sieve = {table,
                                     awkward_word(),
                                     (uint8_t)random_word(),
                                     round % 2 ? 0 : (uint8_t)random_word(),
                                     awkward_word(),
                                     awkward_word(),
                                     false};
        tks_kdebug_record records[MOST_RECORDS], expected[MOST_RECORDS], kept[MOST_RECORDS];
        size_t count = random_word() % MOST_RECORDS, wanted = 0;
        for (size_t i = 0; i < count; i++) {
            records[i] = (tks_kdebug_record){.timestamp = awkward_word(),
                                             .arguments = {i},
                                             .tid = awkward_word(),
                                             .debugid = (uint32_t)awkward_word(),
                                             .cpu = (uint32_t)random_word()};
            if (passes(&sieve, &records[i]))
                expected[wanted++] = records[i];
        }
        bool ok =
            kdebug_sift(&sieve, records, count, kept) == wanted && memcmp(kept, expected, wanted * sizeof *kept) == 0;
        sieve.uses_vectors = cpu_has_vectors();
        if (!ok || kdebug_sift(&sieve, records, count, records) != wanted ||
            memcmp(records, expected, wanted * sizeof *kept) != 0) {
            printf("round %d: the %s path is wrong\n", round, ok ? "vector" : "plain");
            return 1;
        }
        passed += wanted;
    }
    printf("%zu records passed, %s\n", passed, cpu_has_vectors() ? "with vectors" : "but NO VECTORS were tested");
    return passed < ROUNDS;
}
