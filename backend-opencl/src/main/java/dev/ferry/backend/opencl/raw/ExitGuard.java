package dev.ferry.backend.opencl.raw;

import static dev.ferry.backend.opencl.raw.CFunctions.LIBC;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Skips C's exit handlers if the process ends while a driver may be compiling. They would destroy
 * LLVM's global objects under the driver's threads. Waiting for those threads is no cure: a kernel
 * may never end, and {@link Runtime#halt} runs no hook.
 */
public final class ExitGuard {
  private static final String COMPILERS = "lib(LLVM|clang|pocl|Rusticl).*";

  /**
   * It flushes C's streams as {@code exit} does. {@code fflush} would wait for a blocked reader.
   */
  private static final String FLUSH = "fcloseall";

  /** The JVM's call of {@code exit}, which ends {@link System#exit} and {@link Runtime#halt}. */
  private static @Nullable List<Import> jvmExit;

  private static int holders;
  private static boolean shuttingDown;

  private ExitGuard() {}

  /** Guards the exit until as many calls of {@link #release} have been made. */
  public static synchronized void hold() {
    if (jvmExit == null) {
      jvmExit = Import.find("libjvm\\.so", "exit");
      if (isGlibc()) {
        LIBC.call("__cxa_at_quick_exit", LIBC.address(FLUSH), 0);
      }
      try {
        Runtime.getRuntime()
            .addShutdownHook(new Thread(null, ExitGuard::shutDown, "ferry-opencl-exit", 0, false));
      } catch (IllegalStateException _) {
        shuttingDown = true;
      }
    }
    if (holders++ == 0) {
      jvmExit.forEach(exit -> exit.redirect("quick_exit"));
      guardTheLauncher();
    }
  }

  /** Ends one {@link #hold}. After the last, the process ends as any other does. */
  public static synchronized void release() {
    if (--holders == 0 && jvmExit != null) {
      jvmExit.forEach(Import::restore);
    }
  }

  private static synchronized void shutDown() {
    shuttingDown = true;
    guardTheLauncher();
  }

  /**
   * When the last thread ends, the C library calls {@code exit} itself. That runs the newest
   * handler first, and a handler cannot be taken back, so these are added as late as can be.
   */
  private static void guardTheLauncher() {
    if (shuttingDown && holders > 0 && isGlibc()) {
      Import.find(COMPILERS, "__cxa_atexit").forEach(Import::disable);
      LIBC.call("on_exit", LIBC.address("_exit"), 0);
      LIBC.call("__cxa_atexit", LIBC.address(FLUSH), 0, 0);
    }
  }

  private static boolean isGlibc() {
    return Libraries.isLinux() && LIBC.has("gnu_get_libc_version");
  }
}
