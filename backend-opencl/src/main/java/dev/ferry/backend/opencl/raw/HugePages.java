package dev.ferry.backend.opencl.raw;

import java.lang.foreign.MemorySegment;

/** Asks Linux for huge pages, on which first use and long strides cost far less. */
public final class HugePages {
  private static final long PAGE_BYTES = 2 << 20;
  private static final int MADV_HUGEPAGE = 14;

  private HugePages() {}

  /** Advises on the whole huge pages inside {@code memory}. A refusal does no harm. */
  public static void advise(MemorySegment memory) {
    long start = (memory.address() + PAGE_BYTES - 1) & -PAGE_BYTES;
    long end = (memory.address() + memory.byteSize()) & -PAGE_BYTES;
    if (Libraries.isLinux() && start < end) {
      CFunctions.LIBC.call("madvise", start, end - start, MADV_HUGEPAGE);
    }
  }
}
