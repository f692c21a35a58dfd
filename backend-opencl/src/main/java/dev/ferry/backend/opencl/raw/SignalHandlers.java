package dev.ferry.backend.opencl.raw;

import static dev.ferry.backend.opencl.raw.CFunctions.LIBC;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/**
 * Keeps drivers from the JVM's signal handlers. The JVM traps as a matter of course, on any thread.
 * Under PoCL's handler {@code 1 / 0} in Java is 1, and LLVM's delete the compiler's files and then
 * let the process die. Those two are stopped beforehand; what another driver does is undone.
 */
public final class SignalHandlers implements AutoCloseable {
  /** HUP, INT, QUIT, ILL, TRAP, BUS, FPE, SEGV, USR2, PIPE, TERM and XFSZ, by Linux's numbers. */
  private static final int[] SIGNALS =
      Libraries.isLinux() ? new int[] {1, 2, 3, 4, 5, 7, 8, 11, 12, 13, 15, 25} : new int[0];

  /** More than any C library's {@code struct sigaction}. */
  private static final long ACTION_BYTES = 256;

  private static final SignalHandlers INSTANCE = new SignalHandlers();

  private final MemorySegment saved = Arena.global().allocate(SIGNALS.length * ACTION_BYTES, 16);
  private int keepers;

  private SignalHandlers() {}

  /** Makes every copy of PoCL and LLVM that is loaded unable to install a handler. */
  public static void protect() {
    Import.find("libLLVM.*", "sigaction").forEach(Import::disable);
    // With libjsig the JVM stays first, and passes a kernel's division by zero on to PoCL.
    if (AddressSpace.read().files("libjsig\\.so").isEmpty()) {
      Import.find(Libraries.POCL, "sigaction").forEach(Import::disable);
    }
  }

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

  /** It fails only for a signal that does not exist or cannot be caught. */
  private static void sigaction(int signal, MemorySegment action, MemorySegment earlier) {
    LIBC.call("sigaction", signal, action.address(), earlier.address());
  }
}
