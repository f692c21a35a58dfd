// Strided copies and fills. After a change, run scripts/build-ptx.
// StridedKernels.java launches these, and Axes.java writes the struct of that name.

typedef unsigned long long u64;

enum : unsigned { MAX_AXES = 9, TILE = 32, TILE_ROWS = 8 };

// The fastest axis comes first. Strides are in bytes.
struct Axes {
  u64 count;
  struct {
    u64 extent, sourceStride, targetStride;
  } axis[MAX_AXES];
};

struct Offsets {
  u64 source, target;
};

struct alignas(16) Bytes16 {
  u64 low, high;
};

// Where item `index` of the axes from `first` on lies. The slowest axis needs no division.
static __device__ __forceinline__ Offsets locate(const Axes &axes, unsigned first, u64 index) {
  Offsets at = {0, 0};
  const unsigned count = (unsigned)axes.count;
#pragma unroll 1
  for (unsigned a = first; a < count; a++) {
    const u64 rest = a + 1 < count ? index / axes.axis[a].extent : 0;
    const u64 position = index - rest * axes.axis[a].extent;
    at.source += position * axes.axis[a].sourceStride;
    at.target += position * axes.axis[a].targetStride;
    index = rest;
  }
  return at;
}

static __device__ __forceinline__ u64 firstItem() {
  return (u64)blockIdx.x * blockDim.x + threadIdx.x;
}

static __device__ __forceinline__ u64 itemStep() {
  return (u64)gridDim.x * blockDim.x;
}

// Neighbouring threads write neighbouring items.
template <typename T>
static __device__ __forceinline__ void copy(const char *source, char *target, u64 items,
                                            const Axes &axes) {
  for (u64 item = firstItem(); item < items; item += itemStep()) {
    const Offsets at = locate(axes, 0, item);
    *(T *)(target + at.target) = *(const T *)(source + at.source);
  }
}

template <typename T>
static __device__ __forceinline__ void fill(T value, char *target, u64 items, const Axes &axes) {
  for (u64 item = firstItem(); item < items; item += itemStep()) {
    *(T *)(target + locate(axes, 0, item).target) = value;
  }
}

// Axis 0 is the target's fastest and axis 1 the source's. A block of TILE * TILE_ROWS threads reads
// a tile along axis 1 and writes it along axis 0, so that both sides coalesce.
template <typename T>
static __device__ __forceinline__ void transpose(const char *__restrict__ source,
                                                 char *__restrict__ target, u64 tiles,
                                                 const Axes &axes) {
  // The spare column spreads a column's items over the banks.
  __shared__ T tile[TILE][TILE + 1];
  const unsigned lane = threadIdx.x % TILE, row = threadIdx.x / TILE;
  const u64 width = axes.axis[0].extent, height = axes.axis[1].extent;
  const u64 across = (width + TILE - 1) / TILE, down = (height + TILE - 1) / TILE;

  for (u64 index = blockIdx.x; index < tiles; index += gridDim.x) {
    const u64 band = index / across, plane = band / down;
    const u64 x = (index - band * across) * TILE, y = (band - plane * down) * TILE;
    const Offsets at = locate(axes, 2, plane);

    const char *from = source + at.source + (x + row) * axes.axis[0].sourceStride +
                       (y + lane) * axes.axis[1].sourceStride;
    // All the loads come before the first store, so that they are in flight together.
    T held[TILE / TILE_ROWS] = {};
#pragma unroll
    for (unsigned step = 0; step < TILE; step += TILE_ROWS) {
      if (y + lane < height && x + row + step < width) {
        held[step / TILE_ROWS] = *(const T *)(from + step * axes.axis[0].sourceStride);
      }
    }
#pragma unroll
    for (unsigned step = 0; step < TILE; step += TILE_ROWS) {
      tile[row + step][lane] = held[step / TILE_ROWS];
    }
    __syncthreads();

    char *to = target + at.target + (x + lane) * axes.axis[0].targetStride +
               (y + row) * axes.axis[1].targetStride;
#pragma unroll
    for (unsigned step = 0; step < TILE; step += TILE_ROWS) {
      if (x + lane < width && y + row + step < height) {
        *(T *)(to + step * axes.axis[1].targetStride) = tile[lane][row + step];
      }
    }
    __syncthreads();
  }
}

// The three kernels for items of one size. A fill gets its pattern repeated to 16 bytes.
#define KERNELS(bytes, T, value)                                                                   \
  extern "C" __global__ void ferry_copy_##bytes(const T *source, T *target, u64 items,             \
                                                const Axes axes) {                                 \
    copy<T>((const char *)source, (char *)target, items, axes);                                    \
  }                                                                                                \
  extern "C" __global__ void ferry_transpose_##bytes(const T *source, T *target, u64 tiles,        \
                                                     const Axes axes) {                            \
    transpose<T>((const char *)source, (char *)target, tiles, axes);                               \
  }                                                                                                \
  extern "C" __global__ void ferry_fill_##bytes(const Bytes16 pattern, T *target, u64 items,       \
                                                const Axes axes) {                                 \
    fill<T>((T)value, (char *)target, items, axes);                                                \
  }

KERNELS(1, unsigned char, pattern.low)
KERNELS(2, unsigned short, pattern.low)
KERNELS(4, unsigned int, pattern.low)
KERNELS(8, u64, pattern.low)
KERNELS(16, Bytes16, pattern)
