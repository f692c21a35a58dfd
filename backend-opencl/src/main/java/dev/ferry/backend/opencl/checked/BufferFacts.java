package dev.ferry.backend.opencl.checked;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.ferry.backend.opencl.raw.BufferDowncalls;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import org.jocl.CL;

/**
 * What the driver says of a memory object.
 *
 * @param hostAddress where its storage lies, if that is the application's own, and otherwise 0
 * @param parent the buffer that a sub-buffer lies in, and otherwise 0
 * @param origin where it starts in its parent
 */
public record BufferFacts(
    boolean isBuffer,
    long context,
    long flags,
    long byteSize,
    long hostAddress,
    long parent,
    long origin) {

  /**
   * Asks about a raw handle.
   *
   * @throws IllegalArgumentException if the driver does not know it
   */
  public static BufferFacts of(long handle, Turns turns) {
    try (var _ = turns.take();
        Arena arena = Arena.ofConfined()) {
      MemorySegment result = arena.allocate(JAVA_LONG);
      return new BufferFacts(
          ask(handle, CL.CL_MEM_TYPE, JAVA_INT, result) == CL.CL_MEM_OBJECT_BUFFER,
          ask(handle, CL.CL_MEM_CONTEXT, JAVA_LONG, result),
          ask(handle, CL.CL_MEM_FLAGS, JAVA_LONG, result),
          ask(handle, CL.CL_MEM_SIZE, JAVA_LONG, result),
          ask(handle, CL.CL_MEM_HOST_PTR, JAVA_LONG, result),
          ask(handle, CL.CL_MEM_ASSOCIATED_MEMOBJECT, JAVA_LONG, result),
          ask(handle, CL.CL_MEM_OFFSET, JAVA_LONG, result));
    }
  }

  private static long ask(long handle, int name, ValueLayout type, MemorySegment result) {
    int status =
        BufferDowncalls.clGetMemObjectInfo(handle, name, type.byteSize(), result.address());
    if (status != CL.CL_SUCCESS) {
      throw new IllegalArgumentException(Status.describe("clGetMemObjectInfo", status));
    }
    return type.equals(JAVA_INT) ? result.get(JAVA_INT, 0) : result.get(JAVA_LONG, 0);
  }
}
