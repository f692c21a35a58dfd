package dev.ferry.backend.opencl.probe;

import static dev.ferry.DataType.INT32;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.Ferry;
import dev.ferry.Kernel;
import dev.ferry.Stream;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** Programs under which a driver in the JVM's process could end it. The argument names one. */
public final class Survival {
  /** What a handler of C's {@code exit} prints. */
  public static final String FAREWELL = "exit handlers ran";

  /** What is left in the buffer of C's standard output. */
  public static final String BUFFERED = "written by a native library";

  public static final int STATUS = 7;

  private Survival() {}

  public static void main(String[] arguments) throws Throwable {
    switch (arguments[0]) {
      case "widening" -> widening();
      case "traps" -> traps();
      case "return" -> leaveWork();
      case "exit" -> {
        leaveWork();
        System.exit(STATUS);
      }
      case "halt" -> {
        leaveWork();
        Runtime.getRuntime().halt(STATUS);
      }
      case "close" -> {
        Ferry.open("opencl").close();
        addExitHandler();
        System.exit(STATUS);
      }
      default -> throw new IllegalArgumentException(arguments[0]);
    }
  }

  /** Each launch is the widest so far, and begins while the other streams' are running. */
  private static void widening() {
    int launches = 240;
    int step = 256;
    Kernel count =
        Kernel.builder("count")
            .inOut("y", INT32)
            .c("volatile int k = 0; while (k < (i == 0 ? 1000000 : 1)) k++; y[i] += k > 0;")
            .build();
    try (Device device = Ferry.open("opencl");
        DeviceArray<Integer> y = device.allocate(INT32, 6, launches * step)) {
      List<Stream> streams = IntStream.range(0, 6).mapToObj(_ -> device.newStream("wide")).toList();
      device.defaultStream().fill(y, 0);
      for (int n = 0; n < launches; n++) {
        streams.get(n % 6).launch(count, (n + 1L) * step, y.select(0, n % 6));
      }
      assertArrayEquals(
          IntStream.range(0, launches * step).map(i -> (launches + 5 - i / step) / 6).toArray(),
          GpuHabits.read(y.select(0, 5)));
    }
  }

  /** This thread traps without pause while another starts the driver, compiles and launches. */
  private static void traps() {
    CompletableFuture<int[]> result =
        CompletableFuture.supplyAsync(
            () -> {
              try (Device device = Ferry.open("opencl");
                  DeviceArray<Integer> y = device.allocate(INT32, 1)) {
                device.defaultStream().launch(unseen("y[i] = 3;"), 1, y);
                return GpuHabits.read(y);
              }
            });
    int[][] arrays = {{0}, null};
    while (!result.isDone()) {
      assertThrows(ArithmeticException.class, () -> assertEquals(0, 1 / arrays[0][0]));
      assertThrows(NullPointerException.class, () -> assertEquals(0, arrays[1].length));
    }
    assertArrayEquals(new int[] {3}, result.join());
  }

  /** Leaves a kernel that the driver has yet to compile, and that would never end. */
  private static void leaveWork() throws Throwable {
    Device device = Ferry.open("opencl");
    addExitHandler();
    Linker linker = Linker.nativeLinker();
    linker
        .downcallHandle(
            linker.defaultLookup().findOrThrow("puts"), FunctionDescriptor.ofVoid(ADDRESS))
        .invoke(Arena.global().allocateFrom(BUFFERED));
    Kernel endless = unseen("while (((volatile global int *) y)[0] == 0) {}");
    device.defaultStream().launch(endless, 1, device.allocate(INT32, 1));
  }

  /** Returns a kernel that is in no cache of the driver's. */
  private static Kernel unseen(String body) {
    String unique = "long unique = " + System.nanoTime() + ";";
    return Kernel.builder("unseen").inOut("y", INT32).c(unique + body).build();
  }

  /** It stands for the compiler's destructors, which crash only if the moment is wrong. */
  private static void addExitHandler() throws Throwable {
    Linker linker = Linker.nativeLinker();
    linker
        .downcallHandle(
            linker.defaultLookup().findOrThrow("__cxa_atexit"),
            FunctionDescriptor.ofVoid(ADDRESS, ADDRESS, ADDRESS))
        .invoke(
            linker.defaultLookup().findOrThrow("puts"),
            Arena.global().allocateFrom(FAREWELL),
            MemorySegment.NULL);
  }
}
