package dev.ferry.mpi;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.List;

/** A native library, loaded for good. */
@SuppressWarnings("restricted")
final class SharedObject {
  /**
   * Calls any function of up to seven integers or pointers. The 64-bit platforms give each a whole
   * register or stack slot, and the callee ignores what it does not take. So one signature serves
   * handles of either width, and is linked once.
   */
  private static final MethodHandle CALL =
      Linker.nativeLinker()
          .downcallHandle(
              FunctionDescriptor.of(
                  JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG,
                  JAVA_LONG));

  /** RTLD_NOW and RTLD_GLOBAL: some builds' plug-ins look for the library's symbols. */
  private static final int LOAD_MODE = 0x102;

  /**
   * The JVM needs SIGSEGV for itself. Unless told otherwise, UCX and PSM take it while they are
   * being loaded, which is too early to put it back safely.
   */
  private static final List<List<String>> KEEP_SIGNALS =
      List.of(
          List.of("UCX_ERROR_SIGNALS", ""),
          List.of("IPATH_NO_BACKTRACE", "1"),
          List.of("HFI_NO_BACKTRACE", "1"));

  private final String file;
  private final long handle;

  private SharedObject(String file, long handle) {
    this.file = file;
    this.handle = handle;
  }

  /** Loads a path, or a name on the linker's path. Only {@code dlopen} says why it cannot. */
  static SharedObject load(String file) {
    MemorySegment dlopen = libc("dlopen");
    MemorySegment dlerror = libc("dlerror");
    try (Arena arena = Arena.ofConfined()) {
      for (List<String> variable : KEEP_SIGNALS) {
        long name = arena.allocateFrom(variable.getFirst()).address();
        call(libc("setenv"), name, arena.allocateFrom(variable.getLast()).address(), 1, 0);
      }
      long handle = call(dlopen, arena.allocateFrom(file).address(), LOAD_MODE, 0, 0);
      if (handle == 0) {
        long reason = call(dlerror, 0, 0, 0, 0);
        throw new MpiException(
            reason == 0
                ? file + " cannot be loaded"
                : MemorySegment.ofAddress(reason).reinterpret(Integer.MAX_VALUE).getString(0));
      }
      return new SharedObject(file, handle);
    }
  }

  String file() {
    return file;
  }

  boolean has(String symbol) {
    return addressOf(symbol) != 0;
  }

  MemorySegment find(String symbol) {
    long address = addressOf(symbol);
    if (address == 0) {
      throw new MpiException("%s is not an MPI library: it has no %s".formatted(file, symbol));
    }
    return MemorySegment.ofAddress(address);
  }

  /** Returns the family of an MPI library, which need not have been started. */
  Abi abi() {
    if (has("MPI_Abi_get_version")) {
      try (Arena arena = Arena.ofConfined()) {
        MemorySegment version = arena.allocate(JAVA_INT, 2);
        long major = version.address();
        call(find("MPI_Abi_get_version"), major, major + Integer.BYTES, 0, 0);
        if (version.get(JAVA_INT, 0) >= 1) {
          return Abi.STANDARD;
        }
      }
    }
    return has(Abi.Handle.COMM_WORLD.openMpiSymbol) ? Abi.OPEN_MPI : Abi.MPICH;
  }

  private long addressOf(String symbol) {
    try (Arena arena = Arena.ofConfined()) {
      return call(libc("dlsym"), handle, arena.allocateFrom(symbol).address(), 0, 0);
    }
  }

  static MemorySegment libc(String function) {
    return Linker.nativeLinker().defaultLookup().findOrThrow(function);
  }

  static long call(MemorySegment function, long a, long b, long c, long d) {
    return call(function, a, b, c, d, 0, 0, 0);
  }

  static long call(MemorySegment function, long a, long b, long c, long d, long e, long f, long g) {
    try {
      return (long) CALL.invokeExact(function, a, b, c, d, e, f, g);
    } catch (RuntimeException | Error unchecked) {
      throw unchecked;
    } catch (Throwable impossible) {
      throw new AssertionError(impossible);
    }
  }
}
