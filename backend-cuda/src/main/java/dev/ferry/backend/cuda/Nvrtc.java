package dev.ferry.backend.cuda;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.ferry.DeviceOutOfMemoryException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;

/** A loaded NVRTC. JCuda's binding is not used, since it loads only CUDA 12's. */
final class Nvrtc {
  private static final int SUCCESS = 0;
  private static final int OUT_OF_MEMORY = 1;
  private static final int COMPILATION_FAILED = 6;

  /** The compiler recurses deeply, and expects far more stack than a Java thread has. */
  private static final long STACK_BYTES = 64L << 20;

  private final SymbolLookup library;
  private final Version version;
  private final NavigableSet<Integer> architectures = new TreeSet<>();

  Nvrtc(SymbolLookup library) {
    this.library = library;
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment first = arena.allocate(JAVA_INT);
      MemorySegment second = arena.allocate(JAVA_INT);
      call("nvrtcVersion", first, second);
      version = new Version(first.get(JAVA_INT, 0), second.get(JAVA_INT, 0));
      call("nvrtcGetNumSupportedArchs", first);
      MemorySegment supported = arena.allocate(JAVA_INT, first.get(JAVA_INT, 0));
      call("nvrtcGetSupportedArchs", supported);
      Arrays.stream(supported.toArray(JAVA_INT)).forEach(architectures::add);
    }
  }

  Version version() {
    return version;
  }

  /** Says why a device cannot run this compiler's code, if it cannot. */
  Optional<String> objection(Version driver, int architecture) {
    if (version.major() > driver.major()) {
      return Optional.of("NVRTC %s is too new for a CUDA %s driver".formatted(version, driver));
    }
    if (architectures.floor(architecture) == null) {
      return Optional.of("NVRTC %s no longer compiles for sm_%s".formatted(version, architecture));
    }
    return Optional.empty();
  }

  /**
   * Returns a cubin if the compiler knows the GPU. Any driver of the same major version loads that,
   * whereas it refuses a newer compiler's PTX. A GPU that the compiler does not know gets PTX: its
   * driver is the newer of the two.
   *
   * @throws IllegalArgumentException with the log, if the source does not compile
   */
  byte[] compile(KernelSource source, int architecture) {
    // Waiting for a CompletableFuture would run a pool's other tasks on this thread.
    FutureTask<byte[]> task = new FutureTask<>(() -> compileHere(source, architecture));
    Thread.ofPlatform().daemon().name("ferry-nvrtc").stackSize(STACK_BYTES).start(task);
    try {
      return requireNonNull(Uninterruptibles.getUninterruptibly(task));
    } catch (ExecutionException e) {
      throw Call.rethrow(e.getCause() == null ? e : e.getCause());
    }
  }

  private byte[] compileHere(KernelSource source, int architecture) {
    boolean known = architectures.contains(architecture);
    List<String> options = new ArrayList<>();
    options.add("--fmad=false");
    options.add(
        "--gpu-architecture=" + (known ? "sm_" : "compute_") + architectures.floor(architecture));
    if (!Platform.WINDOWS) {
      // Otherwise it raises the stack limit of the whole process, and of its children.
      options.add("--modify-stack-limit=false");
    }
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment handle = arena.allocate(ADDRESS);
      MemorySegment text = arena.allocateFrom(source.text());
      MemorySegment name = arena.allocateFrom(source.fileName());
      call("nvrtcCreateProgram", handle, text, name, 0, MemorySegment.NULL, MemorySegment.NULL);
      MemorySegment program = handle.get(ADDRESS, 0);
      try {
        int status =
            status("nvrtcCompileProgram", program, options.size(), strings(arena, options));
        if (status != SUCCESS && status != OUT_OF_MEMORY) {
          String log = read(arena, program, "ProgramLog").getString(0).strip();
          throw new IllegalArgumentException(
              status == COMPILATION_FAILED ? log : describe("nvrtcCompileProgram", status) + log);
        }
        check("nvrtcCompileProgram", status);
        return read(arena, program, known ? "CUBIN" : "PTX").toArray(JAVA_BYTE);
      } finally {
        call("nvrtcDestroyProgram", handle);
      }
    }
  }

  private static MemorySegment strings(Arena arena, List<String> strings) {
    MemorySegment pointers = arena.allocate(ADDRESS, strings.size());
    for (int index = 0; index < strings.size(); index++) {
      pointers.setAtIndex(ADDRESS, index, arena.allocateFrom(strings.get(index)));
    }
    return pointers;
  }

  private MemorySegment read(Arena arena, MemorySegment program, String product) {
    MemorySegment size = arena.allocate(JAVA_LONG);
    call("nvrtcGet" + product + "Size", program, size);
    MemorySegment bytes = arena.allocate(Math.max(1, size.get(JAVA_LONG, 0)));
    call("nvrtcGet" + product, program, bytes);
    return bytes;
  }

  private void call(String name, Object... arguments) {
    check(name, status(name, arguments));
  }

  /** None of the compiler's failures touches the device, so none may fail it. */
  private static void check(String name, int status) {
    if (status == OUT_OF_MEMORY) {
      throw new DeviceOutOfMemoryException(describe(name, status) + "The host is out of memory.");
    } else if (status != SUCCESS) {
      throw new IllegalArgumentException(describe(name, status).strip());
    }
  }

  private static String describe(String name, int status) {
    return "%s returned nvrtcResult %s. ".formatted(name, status);
  }

  /** Each argument is a pointer or an int. Linking each time costs nothing beside compiling. */
  private int status(String name, Object... arguments) {
    MemoryLayout[] layouts =
        Stream.of(arguments)
            .map(argument -> argument instanceof Integer ? JAVA_INT : ADDRESS)
            .toArray(MemoryLayout[]::new);
    try {
      return (int) Platform.bind(library, name, layouts).invokeWithArguments(arguments);
    } catch (Throwable e) {
      throw Call.rethrow(e);
    }
  }
}
