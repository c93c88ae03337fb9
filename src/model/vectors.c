#include "model/vectors.h"

atomic_int vectors_choice;

int vectors_choose(void)
{
    int choice = cpu_has_vectors() ? VECTORS_ON : VECTORS_OFF;
    vectors_choice = choice;
    return choice;
}
