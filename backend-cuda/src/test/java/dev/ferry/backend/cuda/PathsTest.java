package dev.ferry.backend.cuda;

import static dev.ferry.DataType.FLOAT64;
import static dev.ferry.Layout.COLUMN_MAJOR;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.management.ThreadMXBean;
import dev.ferry.Device;
import dev.ferry.Ferry;
import dev.ferry.NdArray;
import dev.ferry.Stream;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What an application's copies cost in driver calls and heap. Speed on a GPU rests on these. */
@ExtendWith(Installed.class)
class PathsTest {
  private record Calls(long copies, long plainKernels, long tiledKernels) {}

  private Device device;
  private Stream stream;
  private NdArray<Double> rows;
  private NdArray<Double> columns;
  private NdArray<Double> pinned;

  @BeforeEach
  void open() {
    device = Ferry.open("cuda:0");
    stream = device.defaultStream();
    rows = device.allocate(FLOAT64, 96, 80);
    columns = device.allocate(FLOAT64, COLUMN_MAJOR, 96, 80);
    pinned = device.allocatePinned(FLOAT64, 96, 80);
    List.of(rows, columns, pinned).forEach(array -> stream.fill(array, 1.0));
  }

  @AfterEach
  void close() throws Exception {
    if (device != null) {
      for (NdArray<Double> array : List.of(rows, columns, pinned)) {
        ((AutoCloseable) array).close();
      }
      device.close();
    }
  }

  @Test
  void aContiguousOrPitchedTransferIsOneCopy() {
    assertEquals(new Calls(1, 0, 0), calls(pinned, rows));
    assertEquals(new Calls(1, 0, 0), calls(rows.slice(1, 3, 43), pinned.slice(1, 0, 40)));
  }

  @Test
  void aTransposeGoesThroughTiles() {
    assertEquals(new Calls(0, 0, 1), calls(rows, columns));
    assertEquals(new Calls(0, 0, 1), calls(columns.slice(0, 1, 90), rows.slice(0, 2, 91)));
    assertEquals(new Calls(1, 0, 1), calls(pinned, columns));
    assertEquals(new Calls(1, 0, 1), calls(columns, pinned));
  }

  @Test
  void aStridedCopyInsideTheDeviceIsOneKernel() {
    assertEquals(new Calls(0, 1, 0), calls(rows.select(1, 5), columns.select(1, 7)));
  }

  static List<Thread.Builder> threads() {
    return List.of(Thread.ofPlatform(), Thread.ofVirtual());
  }

  @ParameterizedTest
  @MethodSource("threads")
  void aQueuedCopyAllocatesUnderAHundredBytes(Thread.Builder threads) throws Exception {
    ThreadMXBean heap = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    NdArray<Double> source = pinned.subBuffer(0, 8);
    NdArray<Double> target = rows.subBuffer(8, 8);
    int copies = 20_000;
    // The least of several rounds leaves out first use, and what the JVM's other threads allocate.
    long least = Long.MAX_VALUE;
    for (int round = 0; round < 3; round++) {
      FutureTask<Long> task =
          new FutureTask<>(
              () -> {
                long before = heap.getTotalThreadAllocatedBytes();
                for (int copy = 0; copy < copies; copy++) {
                  stream.copy(source, target);
                }
                return (heap.getTotalThreadAllocatedBytes() - before) / copies;
              });
      threads.start(task);
      least = Math.min(least, task.get());
    }
    assertTrue(least < 100, least + " bytes a copy");
  }

  private Calls calls(NdArray<Double> source, NdArray<Double> target) {
    Installed.needStandIn();
    List.of("COPIES", "LAUNCHES", "TILED_LAUNCHES").forEach(counter -> Installed.set(counter, 0));
    stream.copy(source, target);
    long tiled = Installed.get("TILED_LAUNCHES");
    return new Calls(Installed.get("COPIES"), Installed.get("LAUNCHES") - tiled, tiled);
  }
}
