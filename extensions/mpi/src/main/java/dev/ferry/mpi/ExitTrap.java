package dev.ferry.mpi;

import static dev.ferry.mpi.SharedObject.call;
import static dev.ferry.mpi.SharedObject.libc;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/**
 * Turns an exit that runs no shutdown hook, such as {@link Runtime#halt} or Fortran's {@code STOP},
 * into a death by signal. MPICH's launcher would end the job in silence, with status 0.
 *
 * <p>Java cannot run that late, so the exit handlers are the C library's own functions. They cannot
 * be taken back either, so disarming makes them do nothing.
 */
final class ExitTrap {
  /** A real-time signal that the JVM does not use. */
  private static final int SIGNAL = 63;

  private static final int IGNORE = 1;

  private final MemorySegment message;

  /** Arms the trap. */
  ExitTrap(int rank) {
    message = Arena.global().allocateFrom("Rank " + rank + " was halted inside Mpi.run\n");
    // They run in reverse.
    atExit("raise", SIGNAL);
    atExit("fflush", 0);
    atExit("printf", message.address());
  }

  void disarm() {
    message.fill((byte) 0);
    call(libc("signal"), SIGNAL, IGNORE, 0, 0);
  }

  private static void atExit(String function, long argument) {
    call(libc("__cxa_atexit"), libc(function).address(), argument, 0, 0);
  }
}
