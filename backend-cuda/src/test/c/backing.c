// The bytes behind an allocation: dirty, with a margin on each side that shows stray writes.
#include <sys/mman.h>
#include <unistd.h>

#include "stand_in.h"

#define MARGIN 256
#define SMALL (256 << 10)
#define SHEET (4 << 20)

// Large blocks are private views of one dirty file, so untouched gigabytes cost nothing.
static int dirty_sheet(void) {
  static int file = -1;
  if (file < 0) {
    file = memfd_create("dirt", MFD_CLOEXEC);
    char *dirt = memset(zeroed(SHEET), DIRT, SHEET);
    if (write(file, dirt, SHEET) != SHEET) abort();
    free(dirt);
  }
  return file;
}

char *map_dirty(uint64_t size) {
  uint64_t total = size + 2 * MARGIN;
  if (size < SMALL) {
    void *block;
    return posix_memalign(&block, 256, total) ? NULL : (char *)memset(block, DIRT, total) + MARGIN;
  }
  int flags = MAP_PRIVATE | MAP_NORESERVE;
  char *block = mmap(NULL, total, PROT_NONE, flags | MAP_ANONYMOUS, -1, 0);
  if (block == MAP_FAILED) return NULL;
  for (uint64_t at = 0; at < total; at += SHEET) {
    uint64_t length = total - at < SHEET ? total - at : SHEET;
    if (mmap(block + at, length, PROT_READ | PROT_WRITE, flags | MAP_FIXED, dirty_sheet(), 0) ==
        MAP_FAILED) {
      munmap(block, total);
      return NULL;
    }
  }
  return block + MARGIN;
}

void unmap_dirty(char *bytes, uint64_t size) {
  if (size < SMALL) {
    explicit_bzero(bytes, size);
    free(bytes - MARGIN);
  } else {
    munmap(bytes - MARGIN, size + 2 * MARGIN);
  }
}

bool margins_intact(const char *bytes, uint64_t size) {
  for (int at = 0; at < MARGIN; at++) {
    if (bytes[-1 - at] != (char)DIRT || bytes[size + at] != (char)DIRT) return false;
  }
  return true;
}
