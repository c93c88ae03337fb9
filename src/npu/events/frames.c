#include "npu/events/frames.h"

#define TIMES_4(...) __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__
#define TIMES_16(...) TIMES_4(TIMES_4(__VA_ARGS__))
#define TIMES_32(...) TIMES_16(__VA_ARGS__), TIMES_16(__VA_ARGS__)

const struct frame_layout frame_layouts[UINT8_MAX + 1] = {
    [0x00] = TIMES_4(TIMES_32({1, 4, false})), /* Single0 */
    [0x80] = TIMES_32({2, 10, false}),         /* Single1 */
    [0xa0] = TIMES_32({3, 18, false}),         /* Single2 */
    [0xc0] = TIMES_16({2, 4, true}),           /* Multiple0 */
    [0xd0] = TIMES_4({3, 10, true}),           /* Multiple1 */
    [0xd4] = TIMES_4({4, 18, true}),           /* Multiple2 */
    [SYNC] = {1, 0, true},
};
