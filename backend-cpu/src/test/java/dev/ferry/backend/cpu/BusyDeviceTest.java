package dev.ferry.backend.cpu;

import static dev.ferry.DataType.INT32;
import static dev.ferry.DataType.INT8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceOptions;
import dev.ferry.Event;
import dev.ferry.Ferry;
import dev.ferry.HostArray;
import dev.ferry.Kernel;
import dev.ferry.Stream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What must hold while Java kernels keep streams busy. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class BusyDeviceTest {
  private final Device device = Ferry.open(new CpuBackend(), 0, DeviceOptions.defaults());
  private final Semaphore gate = new Semaphore(0);
  private final Kernel held =
      Kernel.builder("held")
          .inOut("y", INT8)
          .java((_, _, _) -> gate.acquireUninterruptibly())
          .build();

  @AfterEach
  void close() {
    gate.release(1000);
    device.close();
  }

  private static long threads(String prefix) {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().startsWith(prefix))
        .count();
  }

  private Stream holdNewStream(long byteSize) {
    Stream stream = device.newStream("held");
    try (DeviceArray<Byte> array = device.allocate(INT8, byteSize)) {
      stream.launch(held, 1, array);
    }
    return stream;
  }

  @Test
  void watchedStreamsShareAFewThreadsAndNoneWaitsForAnother() {
    long before = threads("ferry-background-");
    Event first = holdNewStream(1).record();
    List<CompletableFuture<Void>> futures = new ArrayList<>();
    for (int i = 0; i < 200; i++) {
      try (Stream stream = device.newStream("request")) {
        stream.waitFor(first);
        futures.add(stream.record().toFuture());
      }
    }
    assertTrue(threads("ferry-background-") <= before + 9);
    device.defaultStream().launch(Kernel.builder("quick").java((_, _, _) -> {}).build(), 1);
    device.defaultStream().record().toFuture().join();
    gate.release();
    futures.forEach(CompletableFuture::join);
  }

  @Test
  void kernelsThatNeverEndDoNotUseUpTheThreads() {
    int count = Runtime.getRuntime().availableProcessors() + 30;
    List<Stream> streams = IntStream.range(0, count).mapToObj(_ -> holdNewStream(1)).toList();
    try (DeviceArray<Integer> array = device.allocate(INT32, 1)) {
      int[] seen = new int[1];
      device.defaultStream().fill(array, 7);
      device.defaultStream().copy(array, HostArray.of(seen));
      assertEquals(7, seen[0]);
    }
    assertFalse(streams.getFirst().record().isDone());
  }

  @Test
  void closingAStreamDoesNotWaitForAnotherThreadsDownload() throws InterruptedException {
    try (DeviceArray<Byte> array = device.copyOf(HostArray.of(new byte[] {7}))) {
      Stream stream = device.newStream("busy");
      stream.launch(held, 1, array);
      byte[] seen = new byte[1];
      Thread reader = Thread.ofPlatform().start(() -> stream.copy(array, HostArray.of(seen)));
      while (reader.getState() != Thread.State.WAITING) {
        Thread.yield();
      }
      stream.close();
      assertThrows(IllegalStateException.class, stream::record);
      gate.release();
      reader.join();
      assertEquals(7, seen[0]);
    }
  }

  @Test
  void thePoolKeepsNoMoreThanThePeak() {
    device.allocate(INT8, 320 << 20).close();
    device.allocate(INT8, 288 << 20).close();
    assertEquals(288 << 20, device.memory().reservedBytes());
    try (DeviceArray<Byte> _ = device.allocate(INT8, 16 << 20)) {
      device.allocate(INT8, 240 << 20).close();
    }
    assertEquals(256 << 20, device.memory().reservedBytes());
  }

  @Test
  void aSmallArrayDoesNotWaitToEvictALargeOne() {
    Stream stream = holdNewStream(288 << 20);
    device.allocate(INT8, 320 << 20).close();
    device.allocate(INT8, 4000).close();
    assertFalse(stream.record().isDone());
  }
}
