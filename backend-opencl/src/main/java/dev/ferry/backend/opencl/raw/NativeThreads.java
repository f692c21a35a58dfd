package dev.ferry.backend.opencl.raw;

import static dev.ferry.backend.opencl.raw.CFunctions.LIBC;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** What the C library gives the threads that a driver starts. */
public final class NativeThreads {
  /** More than any C library's {@code pthread_attr_t}. */
  private static final long ATTRIBUTE_BYTES = 256;

  private NativeThreads() {}

  /** Returns the size of a thread's stack, which on Linux follows {@code ulimit -s}. */
  public static long stackBytes() {
    try (Arena arena = Arena.ofConfined()) {
      long attributes = arena.allocate(ATTRIBUTE_BYTES, 16).address();
      MemorySegment size = arena.allocate(JAVA_LONG);
      LIBC.call("pthread_attr_init", attributes);
      LIBC.call("pthread_attr_getstacksize", attributes, size.address());
      LIBC.call("pthread_attr_destroy", attributes);
      return size.get(JAVA_LONG, 0);
    }
  }
}
