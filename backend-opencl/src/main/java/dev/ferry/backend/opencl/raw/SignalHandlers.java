package dev.ferry.backend.opencl.raw;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/**
 * Puts back the JVM's signal handlers after a call in which a driver may have replaced them. Under
 * PoCL's, {@code 1 / 0} in Java is 1. LLVM's, which come with a compiler, let the process die if
 * two threads trap at the same moment, and the JVM traps as a matter of course.
 */
public final class SignalHandlers implements AutoCloseable {
  /** HUP, INT, QUIT, ILL, TRAP, BUS, FPE, SEGV, USR2, PIPE, TERM and XFSZ, by Linux's numbers. */
  private static final int[] SIGNALS =
      Libraries.isLinux() ? new int[] {1, 2, 3, 4, 5, 7, 8, 11, 12, 13, 15, 25} : new int[0];

  /** More than any C library's {@code struct sigaction}. */
  private static final long ACTION_BYTES = 256;

  private static final SignalHandlers INSTANCE = new SignalHandlers();

  private final MethodHandle sigaction =
      Linker.nativeLinker()
          .downcallHandle(FunctionDescriptor.of(JAVA_INT, JAVA_INT, ADDRESS, ADDRESS));
  private final MemorySegment saved = Arena.global().allocate(SIGNALS.length * ACTION_BYTES, 16);
  private int keepers;

  private SignalHandlers() {}

  /** Notes the handlers, which {@link #close} restores. */
  public static SignalHandlers keep() {
    INSTANCE.enter();
    return INSTANCE;
  }

  private synchronized void enter() {
    // While another thread is inside the driver, the handlers in place may be the driver's.
    if (keepers++ == 0) {
      for (int i = 0; i < SIGNALS.length; i++) {
        sigaction(SIGNALS[i], MemorySegment.NULL, saved.asSlice(i * ACTION_BYTES));
      }
    }
  }

  @Override
  public synchronized void close() {
    keepers--;
    for (int i = 0; i < SIGNALS.length; i++) {
      sigaction(SIGNALS[i], saved.asSlice(i * ACTION_BYTES), MemorySegment.NULL);
    }
  }

  private void sigaction(int signal, MemorySegment action, MemorySegment earlier) {
    MemorySegment function = Linker.nativeLinker().defaultLookup().findOrThrow("sigaction");
    try {
      // It fails only for a signal that does not exist or cannot be caught.
      int _ = (int) sigaction.invokeExact(function, signal, action, earlier);
    } catch (Throwable e) {
      throw new AssertionError(e);
    }
  }
}
