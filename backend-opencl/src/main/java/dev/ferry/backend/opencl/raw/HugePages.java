package dev.ferry.backend.opencl.raw;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** Asks Linux for huge pages, on which first use and long strides cost far less. */
public final class HugePages {
  private static final long PAGE_BYTES = 2 << 20;
  private static final int MADV_HUGEPAGE = 14;
  private static final MethodHandle MADVISE =
      Linker.nativeLinker()
          .downcallHandle(FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_INT));

  private HugePages() {}

  /** Advises on the whole huge pages inside {@code memory}. A refusal does no harm. */
  public static void advise(MemorySegment memory) {
    long start = (memory.address() + PAGE_BYTES - 1) & -PAGE_BYTES;
    long end = (memory.address() + memory.byteSize()) & -PAGE_BYTES;
    if (Libraries.isLinux() && start < end) {
      MemorySegment function = Linker.nativeLinker().defaultLookup().findOrThrow("madvise");
      try {
        int _ = (int) MADVISE.invokeExact(function, start, end - start, MADV_HUGEPAGE);
      } catch (Throwable e) {
        throw new AssertionError(e);
      }
    }
  }
}
