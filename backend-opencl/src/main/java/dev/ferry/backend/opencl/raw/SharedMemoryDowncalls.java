package dev.ferry.backend.opencl.raw;

import java.lang.invoke.MethodHandle;

/**
 * Shared virtual memory, for which JOCL throws from 2 GiB up. These are linked apart from {@link
 * Downcalls} because an OpenCL 1.2 library lacks them.
 */
public final class SharedMemoryDowncalls {
  private static final MethodHandle ALLOC = Downcalls.link("clSVMAlloc", "l:llli");
  private static final MethodHandle FREE = Downcalls.link("clSVMFree", "v:ll");

  private SharedMemoryDowncalls() {}

  public static long clSVMAlloc(long context, long flags, long size, int alignment) {
    try {
      return (long) ALLOC.invokeExact(context, flags, size, alignment);
    } catch (Throwable e) {
      throw Downcalls.unchecked(e);
    }
  }

  public static void clSVMFree(long context, long address) {
    try {
      FREE.invokeExact(context, address);
    } catch (Throwable e) {
      throw Downcalls.unchecked(e);
    }
  }
}
