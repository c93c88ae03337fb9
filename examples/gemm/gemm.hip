// C = A * transpose(B) in half precision on the matrix cores: the kernel of the demo capture.
// It uses compiler builtins only, so Clang builds it without ROCm. Its trace is simulated, and it
// has not been run on a GPU.

#define KERNEL __attribute__((global, amdgpu_flat_work_group_size(THREADS, THREADS)))
#define DEVICE __attribute__((device, always_inline)) inline
#define SHARED __attribute__((shared))

using half = __fp16;
template <typename T, int N> using vec = T __attribute__((ext_vector_type(N)));

#if defined(__GFX9__)
constexpr int LANES = 64, TILE_K = 64, STEP_K = 32, OPERAND_SIZE = 8;
#elif defined(__GFX11__)
constexpr int LANES = 32, TILE_K = 32, STEP_K = 16, OPERAND_SIZE = 16;
#else
constexpr int LANES = 32, TILE_K = 32, STEP_K = 16, OPERAND_SIZE = 8;
#endif

// Four waves share a 128 x 128 tile of C. Each holds 4 x 4 blocks of 16 x 16.
constexpr int TILE = 128, BLOCKS = 4, THREADS = 4 * LANES;
constexpr int PITCH = TILE_K + 8; // the padding spreads rows over the LDS banks
constexpr int CHUNKS_PER_ROW = TILE_K / 8, ROWS_PER_PASS = THREADS / CHUNKS_PER_ROW, PASSES = TILE / ROWS_PER_PASS;
constexpr int SUMS = 16 * 16 / LANES;

using Chunk = vec<_Float16, 8>;
using Operand = vec<_Float16, OPERAND_SIZE> __attribute__((aligned(16)));
using Sums = vec<float, SUMS>;

enum Marker { MAIN_LOOP = 1, EPILOGUE = 2 };

struct Tile {
    alignas(16) half rows[TILE][PITCH];
};

DEVICE unsigned thread_id()
{
    return __builtin_amdgcn_workitem_id_x();
}

DEVICE void sync_workgroup()
{
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup", "local");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup", "local");
}

DEVICE Sums multiply_add(Operand a, Operand b, Sums sums)
{
#if defined(__GFX9__)
    return __builtin_amdgcn_mfma_f32_16x16x32_f16(a, b, sums, 0, 0, 0);
#elif defined(__GFX11__)
    return __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(a, b, sums);
#else
    return __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(a, b, sums);
#endif
}

DEVICE void fetch_tile(Chunk (&staged)[PASSES], const half *matrix, unsigned depth)
{
    unsigned row = thread_id() / CHUNKS_PER_ROW, column = thread_id() % CHUNKS_PER_ROW * 8;
#pragma unroll
    for (int pass = 0; pass < PASSES; pass++)
        staged[pass] = *(const Chunk *)&matrix[(row + pass * ROWS_PER_PASS) * depth + column];
}

DEVICE void share_tile(Tile &tile, const Chunk (&staged)[PASSES])
{
    unsigned row = thread_id() / CHUNKS_PER_ROW, column = thread_id() % CHUNKS_PER_ROW * 8;
#pragma unroll
    for (int pass = 0; pass < PASSES; pass++)
        *(Chunk *)&tile.rows[row + pass * ROWS_PER_PASS][column] = staged[pass];
}

DEVICE Operand read_operand(const Tile &tile, unsigned first_row, unsigned k)
{
    unsigned lane = thread_id() % LANES;
    return *(const Operand *)&tile.rows[first_row + lane % 16][k + lane / 16 * OPERAND_SIZE % STEP_K];
}

DEVICE void multiply_tiles(Sums (&sums)[BLOCKS][BLOCKS], const Tile &a, const Tile &b, unsigned row, unsigned column)
{
#pragma unroll
    for (int k = 0; k < TILE_K; k += STEP_K) {
        Operand from_a[BLOCKS], from_b[BLOCKS];
#pragma unroll
        for (int i = 0; i < BLOCKS; i++) {
            from_a[i] = read_operand(a, row + 16 * i, k);
            from_b[i] = read_operand(b, column + 16 * i, k);
        }
#pragma unroll
        for (int i = 0; i < BLOCKS; i++)
#pragma unroll
            for (int j = 0; j < BLOCKS; j++)
                sums[i][j] = multiply_add(from_a[i], from_b[j], sums[i][j]);
    }
}

DEVICE void store_block(float *c, unsigned width, Sums sums)
{
    unsigned lane = thread_id() % LANES;
#pragma unroll
    for (int i = 0; i < SUMS; i++) {
        // RDNA3 gives its half-waves alternate rows; the others give each group of lanes adjacent rows.
        unsigned row = OPERAND_SIZE == 16 ? 2 * i + lane / 16 : lane / 16 * SUMS + i;
        c[row * width + lane % 16] = sums[i];
    }
}

// A is height x depth and B is width x depth. All sizes are whole tiles, and depth is at least two of them.
KERNEL void synthetic_gemm(const half *__restrict a, const half *__restrict b, float *__restrict c, unsigned width,
                           unsigned depth)
{
    SHARED Tile a_tiles[2], b_tiles[2];
    unsigned top = __builtin_amdgcn_workgroup_id_y() * TILE, left = __builtin_amdgcn_workgroup_id_x() * TILE;
    unsigned wave = __builtin_amdgcn_readfirstlane(thread_id() / LANES);
    unsigned row = wave / 2 * 64, column = wave % 2 * 64;
    a += top * depth;
    b += left * depth;

    Chunk next_a[PASSES], next_b[PASSES];
    fetch_tile(next_a, a, depth);
    fetch_tile(next_b, b, depth);
    share_tile(a_tiles[0], next_a);
    share_tile(b_tiles[0], next_b);
    __builtin_amdgcn_s_ttracedata(MAIN_LOOP);
    sync_workgroup();

    Sums sums[BLOCKS][BLOCKS] = {};
    unsigned current = 0, k = TILE_K;
#pragma nounroll
    do {
        fetch_tile(next_a, a + k, depth);
        fetch_tile(next_b, b + k, depth);
        __builtin_amdgcn_sched_barrier(0); // keeps the loads ahead of the arithmetic that hides them
        multiply_tiles(sums, a_tiles[current], b_tiles[current], row, column);
        __builtin_amdgcn_sched_barrier(0);
        current ^= 1;
        share_tile(a_tiles[current], next_a);
        share_tile(b_tiles[current], next_b);
        sync_workgroup();
        k += TILE_K;
    } while (k < depth);
    multiply_tiles(sums, a_tiles[current], b_tiles[current], row, column);

    __builtin_amdgcn_s_ttracedata(EPILOGUE);
    c += (top + row) * width + left + column;
#pragma unroll
    for (int i = 0; i < BLOCKS * BLOCKS; i++)
        store_block(c + i / BLOCKS * 16 * width + i % BLOCKS * 16, width, sums[i / BLOCKS][i % BLOCKS]);
}
