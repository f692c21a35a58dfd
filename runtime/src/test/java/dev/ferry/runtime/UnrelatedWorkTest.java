package dev.ferry.runtime;

import static dev.ferry.DataType.INT32;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceOptions;
import dev.ferry.Ferry;
import dev.ferry.HostArray;
import dev.ferry.HostPinnedArray;
import dev.ferry.Kernel;
import dev.ferry.Profile;
import dev.ferry.Stream;
import dev.ferry.runtime.LateBackend.Talent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** With one stream held, what must go on (ORDER-3). A wait for held work would fail the device. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class UnrelatedWorkTest {
  private final LateBackend backend = new LateBackend(Talent.STRIDED_ANYWHERE, 1 << 20).withClock();
  private final List<AutoCloseable> opened = new ArrayList<>();
  private Device device = backend.open();
  private Stream held = backend.hold(device.newStream("held"));

  @AfterEach
  void close() throws Exception {
    backend.releaseAll();
    device.synchronize();
    for (AutoCloseable array : opened) {
      array.close();
    }
    device.close();
    assertEquals(0, backend.allocatedBytes);
    assertEquals(0, backend.openQueues);
  }

  private <A extends AutoCloseable> A keep(A array) {
    opened.add(array);
    return array;
  }

  private void reopen(DeviceOptions options) {
    device.close();
    device = Ferry.open(backend, 0, options);
    held = backend.hold(device.newStream("held"));
  }

  private void use(Stream stream, long length) {
    try (DeviceArray<Integer> array = device.allocate(INT32, length)) {
      stream.fill(array, 7);
    }
  }

  @Test
  void aNewArrayLeavesTheBlocksOfAbandonedWork() {
    for (int i = 0; i < 20; i++) {
      use(backend.hold(device.newStream("request " + i)), 100);
    }
    int[] seen = new int[100];
    device.defaultStream().copy(keep(device.allocate(INT32, 100)), HostArray.of(seen));
    assertArrayEquals(new int[100], seen);
  }

  @Test
  void soDoesOneWhoseOwnStreamAlsoHadWorkOnTheBlock() {
    try (DeviceArray<Integer> old = device.allocate(INT32, 100)) {
      held.fill(old, 7);
      backend.releaseAll();
      held.synchronize();
      backend.hold(held).fill(old.subBuffer(0, 50), 8);
      device.defaultStream().fill(old.subBuffer(50, 50), 9);
    }
    int[] seen = new int[100];
    device.defaultStream().copy(keep(device.allocate(INT32, 100)), HostArray.of(seen));
    assertArrayEquals(new int[100], seen);
  }

  @Test
  void theHostsFirstUseOfAPinnedArrayLeavesThemToo() {
    try (HostPinnedArray<Integer> old = device.allocatePinned(INT32, 100)) {
      held.copy(keep(device.allocate(INT32, 100)), old);
    }
    assertEquals(0, keep(device.allocatePinned(INT32, 100)).get(99));
  }

  @Test
  void loopsThatAreFarAheadOfTheDeviceEachReuseOneBlock() {
    List<Stream> streams =
        IntStream.range(0, 30).mapToObj(i -> backend.hold(device.newStream("loop " + i))).toList();
    for (int round = 0; round < 20; round++) {
      streams.forEach(stream -> use(stream, 256));
    }
    assertEquals(30 * 1024, device.memory().reservedBytes());
    assertEquals(0, backend.waits);
  }

  @Test
  void withNoRoomANewArrayFollowsTheOldWork() {
    reopen(DeviceOptions.defaults().withMemoryLimit(1024));
    use(held, 256);
    DeviceArray<Integer> next = keep(device.allocate(INT32, 256));
    device.defaultStream().fill(next.subBuffer(0, 1), 1);
    assertEquals(1024, device.memory().reservedBytes());
    backend.releaseAll();
    int[] seen = new int[256];
    device.defaultStream().copy(next, HostArray.of(seen));
    assertEquals(1, Arrays.stream(seen).sum());
  }

  @Test
  void anAllocationAtTheLimitTakesWhicheverRoomComesFirst() {
    reopen(DeviceOptions.defaults().withMemoryLimit(4096));
    use(held, 256);
    use(device.defaultStream(), 512);
    keep(device.allocate(INT32, 768));
    assertEquals(4096, device.memory().reservedBytes());
  }

  @Test
  void soDoesOneThatTheDriverRefuses() {
    use(held, 256);
    use(device.defaultStream(), 512);
    backend.capacityBytes = backend.allocatedBytes + 1024;
    keep(device.allocate(INT32, 768));
    assertEquals(4096, device.memory().reservedBytes());
  }

  @Test
  void withoutAPoolAnAllocationDoesNotWaitToFreeABlock() {
    reopen(DeviceOptions.defaults().withoutPool());
    use(held, 256);
    use(device.defaultStream(), 256);
    device.defaultStream().synchronize();
    assertEquals(1024, device.memory().reservedBytes());
  }

  @Test
  void aTrimThatWaitsHoldsUpNoAllocation() throws InterruptedException {
    LateBackend host = new LateBackend(Talent.HOST, 1 << 20);
    Semaphore started = new Semaphore(0);
    Semaphore allocated = new Semaphore(0);
    Kernel slow =
        Kernel.builder("slow")
            .inOut("y", INT32)
            .java(
                (_, _, _) -> {
                  started.release();
                  allocated.acquireUninterruptibly();
                })
            .build();
    try (Device other = host.open()) {
      try (DeviceArray<Integer> old = other.allocate(INT32, 4)) {
        other.defaultStream().launch(slow, 1, old);
      }
      Thread trimmer = Thread.ofPlatform().start(other::trim);
      started.acquire();
      other.allocate(INT32, 1000).close();
      allocated.release();
      trimmer.join();
      assertEquals(host.commands, host.finished);
    }
  }

  @Test
  void heldStreamsThatHaveEverySlotHoldUpNoOther() {
    int[] numbers = IntStream.range(0, 1000).toArray();
    List<DeviceArray<Integer>> arrays = new ArrayList<>();
    for (int i = 0; i <= 20; i++) {
      Stream stream = i < 20 ? backend.hold(device.newStream("s" + i)) : device.defaultStream();
      DeviceArray<Integer> array = keep(device.allocate(INT32, 1000));
      stream.copy(HostArray.of(numbers), array);
      stream.copy(array.subBuffer(0, 999), array.subBuffer(1, 999));
      arrays.add(array);
    }
    for (DeviceArray<Integer> array : arrays.reversed()) {
      int[] seen = new int[999];
      device.defaultStream().copy(array.subBuffer(1, 999), HostArray.of(seen));
      assertArrayEquals(Arrays.copyOf(numbers, 999), seen);
      backend.releaseAll();
    }
    device.synchronize();
    assertEquals(16 << 16, backend.allocatedBytes - device.memory().reservedBytes(), "16 slots");
  }

  @Test
  void aProfileCouplesNoStreams() {
    DeviceArray<Integer> array = keep(device.allocate(INT32, 1));
    Profile profile = keep(device.startProfile());
    use(held, 100);
    for (int i = 0; i < 21_000; i++) {
      device.defaultStream().fill(array, i);
    }
    backend.releaseAll();
    assertEquals(21_001, profile.entries().getFirst().count());
  }

  @Test
  void closedStreamsThatNeverFinishHideNoOthers() {
    DeviceArray<Integer> array = keep(device.allocate(INT32, 1));
    for (int i = 0; i < 1100; i++) {
      try (Stream stream = device.newStream("held")) {
        stream.fill(array, i);
      }
    }
    for (int i = 0; i < 10_000; i++) {
      device.newStream("brief").close();
    }
    assertTrue(backend.openQueues < 2500, backend.openQueues + " queues");
    array.close();
  }

  @Test
  void aNativeActionHoldsUpNoCallOnOtherBytes() {
    DeviceArray<Integer> earlier = keep(device.allocate(INT32, 4));
    Stream stream = device.newStream("acting");
    stream.fill(earlier, 7);
    int[] seen = new int[4];
    Runnable others =
        () -> {
          device.downloadStream().copy(earlier, HostArray.of(seen));
          device.uploadStream().interop(List.of(), List.of(), s -> s.resource(Lid.class, Lid::new));
          use(device.uploadStream(), 50);
          device.trim();
          stream.close();
        };
    stream.interop(
        List.of(),
        List.of(keep(device.allocate(INT32, 4))),
        scope ->
            scope.resource(
                AutoCloseable.class,
                () -> {
                  Thread.ofPlatform().start(others).join();
                  return new Lid();
                }));
    assertArrayEquals(new int[] {7, 7, 7, 7}, seen);
    assertThrows(IllegalStateException.class, stream::record);
  }

  private static final class Lid implements AutoCloseable {
    @Override
    public void close() {}
  }
}
