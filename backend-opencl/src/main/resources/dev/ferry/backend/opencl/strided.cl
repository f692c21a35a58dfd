// Strided copies and fills. Walk.java describes the work, and StridedKernels.java defines TILE and
// the macro that picks the kernel. Offsets and strides are in bytes.

#define MAX_AXES 9

typedef struct {
  ulong extent, source, target;
} Axis;

typedef struct {
  ulong source, target;
  ulong wordBytes;
  ulong rank;
  ulong firstCut;       // the first of the grid's axes that count pieces, not words
  ulong span;           // the words along each side of a piece
  Axis cut[2];          // those axes, word by word
  Axis grid[MAX_AXES];  // fastest first
} Walk;

// Where a cell starts, and how many words it has along each cut axis.
typedef struct {
  ulong source, target;
  uint width, height;
} Cell;

// The word size is the same for all items, so the branch is free, and one compilation serves all.
#define FOR_WORD(DO)                  \
  switch (walk.wordBytes) {           \
    case 1: DO(uchar) break;          \
    case 2: DO(ushort) break;         \
    case 4: DO(uint) break;           \
    case 8: DO(uint2) break;          \
    default: DO(uint4) break;         \
  }

#define AT(Word, base, offset) (*(global Word *) ((base) + (offset)))

// Takes axis `a` off the index. GPUs divide 32 bits several times faster than 64, and keep the
// walk in registers only if every subscript is a constant.
#define STEP(a)                                                                                  \
  if (a < walk.rank) {                                                                           \
    ulong extent = walk.grid[a].extent;                                                          \
    ulong rest = a + 1 == walk.rank          ? 0                                                 \
                 : ((index | extent) >> 32) ? index / extent                                     \
                                             : (uint) index / (uint) extent;                     \
    ulong at = index - rest * extent;                                                            \
    cell.source += at * walk.grid[a].source;                                                     \
    cell.target += at * walk.grid[a].target;                                                     \
    if (a == walk.firstCut) cell.width = min(walk.span, walk.cut[0].extent - at * walk.span);    \
    if (a == 1) cell.height = min(walk.span, walk.cut[1].extent - at * walk.span);               \
    index = rest;                                                                                \
  }

// Mesa warns if an argument is read after a branch, so the walk is copied first.
#define LOCATE                                  \
  const Walk walk = given;                      \
  Cell cell = {walk.source, walk.target, 0, 0}; \
  STEP(0) STEP(1) STEP(2) STEP(3) STEP(4) STEP(5) STEP(6) STEP(7) STEP(8)

#if defined(FERRY_COPY)

#define COPY(Word)                                           \
  for (uint k = 0; k < cell.width; k++)                      \
    AT(Word, target, cell.target + k * walk.cut[0].target) = \
        AT(Word, source, cell.source + k * walk.cut[0].source);

kernel void ferry_entry(ulong first, ulong end, Walk given, global uchar *target,
                        global uchar *source) {
  ulong index = first + get_global_id(0);
  LOCATE
  if (first + get_global_id(0) >= end) return;
  FOR_WORD(COPY)
}

#elif defined(FERRY_FILL)

// The pattern repeats the word, so any part of it that is one word long will do.
#define WORD_uchar (uchar) pattern.x
#define WORD_ushort (ushort) pattern.x
#define WORD_uint pattern.x
#define WORD_uint2 pattern.xy
#define WORD_uint4 pattern
#define FILL(Word)                      \
  for (uint k = 0; k < cell.width; k++) \
    AT(Word, target, cell.target + k * walk.cut[0].target) = WORD_##Word;

kernel void ferry_entry(ulong first, ulong end, Walk given, global uchar *target, uint4 pattern) {
  ulong index = first + get_global_id(0);
  LOCATE
  if (first + get_global_id(0) >= end) return;
  FOR_WORD(FILL)
}

#elif defined(FERRY_TRANSPOSE)

// A group moves one tile through local memory, so that neighbouring items touch neighbouring words
// both when they read and when they write. The spare word in each row avoids bank conflicts.
#define IN_TILE(Word) ((local Word *) tile)[x * (TILE + 1) + y]
#define EACH_WORD(fast, slow)                                                    \
  for (uint k = get_local_id(0), fast, slow; k < TILE * TILE; k += get_local_size(0)) \
    if (fast = k % TILE, slow = k / TILE, x < cell.width && y < cell.height)
#define LOAD(Word) \
  EACH_WORD(y, x)  \
  IN_TILE(Word) = AT(Word, source, cell.source + x * walk.cut[0].source + y * walk.cut[1].source);
#define STORE(Word) \
  EACH_WORD(x, y)   \
  AT(Word, target, cell.target + x * walk.cut[0].target + y * walk.cut[1].target) = IN_TILE(Word);

kernel void ferry_entry(ulong first, ulong end, Walk given, global uchar *target,
                        global uchar *source, local uint4 *tile) {
  ulong index = (first >> popcount((uint) get_local_size(0) - 1)) + get_group_id(0);
  LOCATE
  if (first >= end) return;
  FOR_WORD(LOAD)
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_WORD(STORE)
}

#endif
