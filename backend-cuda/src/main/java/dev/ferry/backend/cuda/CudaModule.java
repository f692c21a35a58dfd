package dev.ferry.backend.cuda;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Set;

/** Loaded code, and the functions of it that were asked for. */
final class CudaModule implements AutoCloseable {
  /** The image is invalid, for another GPU or driver, or needs a compiler that is absent or off. */
  private static final Set<Integer> REFUSALS = Set.of(200, 209, 218, 221, 222, 223, 300, 302, 303);

  private final Context context;
  private final long handle;
  private final long[] functions;

  /**
   * Loads a cubin or PTX. Drivers load each function only when it is asked for, so that is done
   * now, while a failure still leaves the device usable.
   *
   * @throws IllegalArgumentException if the driver refuses the image
   */
  CudaModule(Context context, byte[] image, List<String> names) {
    this.context = context;
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment result = arena.allocate(JAVA_LONG);
      // PTX must end with a zero byte, and a cubin's headers must be aligned.
      MemorySegment bytes = arena.allocate(image.length + 1L, 16);
      MemorySegment.copy(image, 0, bytes, JAVA_BYTE, 0, image.length);
      load("cuModuleLoadData", () -> Downcalls.cuModuleLoadData(result, bytes));
      handle = result.get(JAVA_LONG, 0);
      functions = new long[names.size()];
      try {
        for (int index = 0; index < functions.length; index++) {
          MemorySegment name = arena.allocateFrom(names.get(index));
          load("cuModuleGetFunction", () -> Downcalls.cuModuleGetFunction(result, handle, name));
          functions[index] = result.get(JAVA_LONG, 0);
        }
      } catch (RuntimeException e) {
        close();
        throw e;
      }
    }
  }

  private void load(String name, Call call) {
    int status = context.status(call);
    if (REFUSALS.contains(status)) {
      throw new IllegalArgumentException(Status.describe(name, status));
    }
    Status.checkCreated(name, status);
  }

  /** Returns the function whose name was at {@code index}. */
  long function(int index) {
    return functions[index];
  }

  @Override
  public void close() {
    context.release("cuModuleUnload", () -> Downcalls.cuModuleUnload(handle));
  }
}
