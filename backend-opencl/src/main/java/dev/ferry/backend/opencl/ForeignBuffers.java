package dev.ferry.backend.opencl;

import dev.ferry.backend.opencl.checked.BufferFacts;
import dev.ferry.backend.opencl.checked.Context;
import dev.ferry.spi.Region;
import org.jocl.CL;
import org.jocl.cl_mem;

/** Checks that another library's buffer can serve as one of this driver's own (ADOPT-1). */
final class ForeignBuffers {
  /** The loader reads through a handle, and nothing lies in the first page. */
  private static final long LOWEST_HANDLE = 4096;

  private static final long RESTRICTIONS =
      CL.CL_MEM_READ_ONLY
          | CL.CL_MEM_WRITE_ONLY
          | CL.CL_MEM_HOST_READ_ONLY
          | CL.CL_MEM_HOST_WRITE_ONLY
          | CL.CL_MEM_HOST_NO_ACCESS;

  private ForeignBuffers() {}

  static Region adopt(Context context, Object handle, long byteOffset, long byteSize) {
    long raw =
        switch (handle) {
          case Long number -> number;
          case cl_mem buffer -> buffer.getNativePointer();
          default ->
              throw new IllegalArgumentException(
                  "the handle is a %s, not a cl_mem or a Long"
                      .formatted(handle.getClass().getName()));
        };
    require(raw >= LOWEST_HANDLE, raw + " is no cl_mem");
    BufferFacts facts = BufferFacts.of(raw, context.turns());
    require(facts.isBuffer(), "the cl_mem is not a buffer");
    require(
        facts.context() == context.handle().getNativePointer(),
        "the buffer is another context's. Make it in the one that interop or a loan gives");
    require(
        (facts.flags() & RESTRICTIONS) == 0,
        "the buffer's flags keep kernels or the host from reading or writing it");
    require(facts.hostAddress() % 16 == 0, "the buffer's host memory is not aligned to 16 bytes");
    require(
        byteOffset + byteSize <= facts.byteSize(),
        "the buffer has %s bytes, and the array needs %s"
            .formatted(facts.byteSize(), byteOffset + byteSize));
    OpenClMemory memory =
        OpenClMemory.foreign(
            raw, handle instanceof cl_mem buffer ? buffer : null, facts.parent(), facts.origin());
    return new Region(memory, byteOffset, byteSize, new long[0], new long[0]);
  }

  private static void require(boolean condition, String otherwise) {
    if (!condition) {
      throw new IllegalArgumentException(otherwise);
    }
  }
}
