package dev.ferry.backend.cpu;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.ferry.backend.cpu.CpuMemory.Allocation;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** Memory from the C library, which is not zeroed and is quick to free. */
final class Libc {
  private static final boolean LINUX = System.getProperty("os.name").equals("Linux");
  private static final long HUGE_PAGE = 2 << 20;

  private static final MethodHandle MALLOC =
      link("malloc", FunctionDescriptor.of(JAVA_LONG, JAVA_LONG));
  private static final MethodHandle FREE = link("free", FunctionDescriptor.ofVoid(JAVA_LONG));

  private Libc() {}

  /** Throws {@link OutOfMemoryError} if the system refuses, as an arena does. */
  static Allocation allocate(long byteSize) {
    return LINUX && byteSize >= HUGE_PAGE ? Pages.map(byteSize) : malloc(byteSize);
  }

  private static Allocation malloc(long byteSize) {
    long base = call(() -> (long) MALLOC.invokeExact(byteSize + CpuMemory.ALIGNMENT - 1));
    if (base == 0) {
      throw new OutOfMemoryError("malloc failed");
    }
    Call free =
        () -> {
          FREE.invokeExact(base);
          return 0;
        };
    return new Allocation(aligned(base, CpuMemory.ALIGNMENT, byteSize), () -> call(free));
  }

  private static MemorySegment aligned(long base, long alignment, long byteSize) {
    return MemorySegment.ofAddress((base + alignment - 1) & -alignment).reinterpret(byteSize);
  }

  private static MethodHandle link(String name, FunctionDescriptor descriptor) {
    Linker linker = Linker.nativeLinker();
    return linker.downcallHandle(linker.defaultLookup().findOrThrow(name), descriptor);
  }

  private static long call(Call call) {
    try {
      return call.run();
    } catch (RuntimeException | Error unchecked) {
      throw unchecked;
    } catch (Throwable checked) {
      throw new AssertionError("C throws no checked exception", checked);
    }
  }

  private interface Call {
    long run() throws Throwable;
  }

  /** Linux alone. Huge pages make first use and strided access several times faster. */
  private static final class Pages {
    private static final int READ_WRITE = 0x1 | 0x2;
    private static final int PRIVATE_ANONYMOUS = 0x02 | 0x20;
    private static final int MADV_HUGEPAGE = 14;

    private static final MethodHandle MMAP =
        link(
            "mmap",
            FunctionDescriptor.of(
                JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_INT, JAVA_INT, JAVA_INT, JAVA_LONG));
    private static final MethodHandle MADVISE =
        link("madvise", FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_INT));
    private static final MethodHandle MUNMAP =
        link("munmap", FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG));

    static Allocation map(long byteSize) {
      long length = byteSize + HUGE_PAGE;
      long base =
          call(() -> (long) MMAP.invokeExact(0L, length, READ_WRITE, PRIVATE_ANONYMOUS, -1, 0L));
      if (base == -1) {
        throw new OutOfMemoryError("mmap failed");
      }
      MemorySegment bytes = aligned(base, HUGE_PAGE, byteSize);
      // Advice only: a kernel without huge pages refuses it, and the memory is as good.
      call(() -> (int) MADVISE.invokeExact(bytes.address(), byteSize, MADV_HUGEPAGE));
      return new Allocation(bytes, () -> call(() -> (int) MUNMAP.invokeExact(base, length)));
    }
  }
}
