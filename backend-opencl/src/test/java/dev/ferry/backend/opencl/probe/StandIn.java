package dev.ferry.backend.opencl.probe;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;

/** The controls of {@code gpu_stand_in.c}. */
final class StandIn {
  /** Its {@code enum Failure}. */
  enum Failure {
    REFUSED(0),
    TERMINATED(1),
    LOST(2);

    private final int number;

    Failure(int number) {
      this.number = number;
    }
  }

  private static final SymbolLookup LIBRARY =
      SymbolLookup.libraryLookup("libOpenCL.so.1", Arena.global());

  private StandIn() {}

  /** Fails the {@code nth} call from now whose name starts with {@code prefix}. */
  static void fail(String prefix, long nth, int status, Failure failure) {
    try (Arena arena = Arena.ofConfined()) {
      FunctionDescriptor type = FunctionDescriptor.ofVoid(ADDRESS, JAVA_LONG, JAVA_INT, JAVA_INT);
      call("stand_in_fail", type, arena.allocateFrom(prefix), nth, status, failure.number);
    }
  }

  /** Cancels {@link #fail}, and returns the call that it struck, or an empty string. */
  static String relent() {
    MemorySegment name = (MemorySegment) call("stand_in_relent", FunctionDescriptor.of(ADDRESS));
    return name.reinterpret(64).getString(0);
  }

  /** Returns the number of contexts, queues, buffers, programs, kernels and events not released. */
  static long objectCount() {
    return (long) call("stand_in_object_count", FunctionDescriptor.of(JAVA_LONG));
  }

  /** Returns the number of transfers so far that a copy engine would have been given. */
  static long transferCount() {
    return (long) call("stand_in_transfer_count", FunctionDescriptor.of(JAVA_LONG));
  }

  /** Returns the number of transfers of a box that were refused so far. */
  static long refusedBoxCount() {
    return (long) call("stand_in_refused_box_count", FunctionDescriptor.of(JAVA_LONG));
  }

  /** Returns the video memory so far that second copies of pinned memory would have taken. */
  static long mirroredBytes() {
    return (long) call("stand_in_mirrored_bytes", FunctionDescriptor.of(JAVA_LONG));
  }

  private static Object call(String name, FunctionDescriptor type, Object... arguments) {
    try {
      return Linker.nativeLinker()
          .downcallHandle(LIBRARY.findOrThrow(name), type)
          .invokeWithArguments(arguments);
    } catch (Throwable e) {
      throw new AssertionError(e);
    }
  }
}
