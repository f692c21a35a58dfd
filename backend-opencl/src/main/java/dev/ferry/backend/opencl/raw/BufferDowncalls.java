package dev.ferry.backend.opencl.raw;

import java.lang.invoke.MethodHandle;

/** Asks about a buffer by its raw handle, of which JOCL cannot make an object. */
public final class BufferDowncalls {
  private static final MethodHandle INFO = Downcalls.link("clGetMemObjectInfo", "i:lilll");

  private BufferDowncalls() {}

  public static int clGetMemObjectInfo(long buffer, int name, long byteSize, long result) {
    try {
      return (int) INFO.invokeExact(buffer, name, byteSize, result, 0L);
    } catch (Throwable e) {
      throw Downcalls.unchecked(e);
    }
  }
}
