package dev.ferry.benchmarks.rows;

import static dev.ferry.DataType.INT8;
import static dev.ferry.benchmarks.rows.Rows.KIB;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.HostArray;
import dev.ferry.HostPinnedArray;
import dev.ferry.NdArray;
import dev.ferry.Stream;
import dev.ferry.benchmarks.harness.Contender;
import dev.ferry.benchmarks.harness.Need;
import dev.ferry.benchmarks.harness.Rig;
import dev.ferry.benchmarks.harness.Row;
import dev.ferry.benchmarks.harness.Row.Baseline;
import dev.ferry.benchmarks.harness.Row.Race;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;

/** Ferry under a large load against Ferry under a small one. */
public final class GrowthRows {
  /** The row whose one turn takes seconds. */
  public static final String LONGEST = "growth-operations";

  /** An operation may take 1.5 times as long. */
  private static final double FLAT = 1 / 1.5;

  private static final int PIECE = 256;
  private static final int BUSY_ARRAYS = 10;

  private GrowthRows() {}

  static List<Row> all() {
    return List.of(
        row(
            LONGEST,
            "1,000,000 copies, then a wait",
            new Baseline("1,000 copies", FLAT),
            rig -> List.of(copies(rig, rig.size(1_000_000, 200)), copies(rig, rig.size(1000, 20)))),
        row(
            "growth-arrays",
            "Replace one of 100,000 live arrays",
            new Baseline("one of 10", FLAT),
            rig -> List.of(arrays(rig, rig.size(100_000, 50)), arrays(rig, BUSY_ARRAYS))),
        row(
            "growth-sub-buffers",
            "10,000 sub-buffers in flight",
            new Baseline("10 sub-buffers", FLAT),
            rig -> List.of(subBuffers(rig, rig.size(10_000, 100)), subBuffers(rig, 10))),
        row(
            "growth-mappings",
            "toDevice among 100,000 mappings",
            new Baseline("among 10"),
            rig -> List.of(mappings(rig, rig.size(100_000, 50)), mappings(rig, BUSY_ARRAYS))),
        row(
            "threads-small",
            "Two threads, 1 KiB pinned uploads",
            new Baseline("one thread", 1),
            rig -> threads(rig, KIB, rig.size(4000, 20), rig::pinned)),
        row(
            "threads-large",
            "Two threads, 256 KiB heap uploads",
            new Baseline("one thread", 1),
            rig -> threads(rig, 256 * KIB, rig.size(400, 4), HostArray::of)));
  }

  private static Row row(
      String id, String work, Baseline baseline, Function<Rig, List<Contender>> contenders) {
    return new Race(id, work, Need.REAL_DRIVER, 0, List.of(baseline), contenders);
  }

  private static Contender copies(Rig rig, int count) {
    byte[] data = rig.noise(PIECE);
    HostPinnedArray<Byte> source = rig.pinned(data);
    DeviceArray<Byte> target = rig.zeros(INT8, PIECE);
    Stream stream = rig.stream();
    Runnable queue =
        () -> {
          for (int i = 0; i < count; i++) {
            stream.copy(source, target);
          }
        };
    return rig.contender(count, queue, data, target);
  }

  /** An operation closes an array, allocates another and uploads to it, beside idle arrays. */
  private static Contender arrays(Rig rig, int live) {
    int operations = rig.size(1000, 20);
    byte[] data = rig.noise(PIECE);
    Device device = rig.anotherDevice();
    Stream stream = device.defaultStream();
    HostPinnedArray<Byte> source = rig.own(device.allocatePinned(INT8, PIECE));
    stream.copy(HostArray.of(data), source);
    List<DeviceArray<Byte>> arrays = new ArrayList<>();
    rig.own(() -> arrays.forEach(DeviceArray::close));
    for (int i = 0; i < live; i++) {
      arrays.add(device.allocate(INT8, PIECE));
      stream.fill(arrays.getLast(), (byte) 1);
    }
    stream.synchronize();
    Runnable work =
        () -> {
          for (int i = 0; i < operations; i++) {
            arrays.get(i % BUSY_ARRAYS).close();
            arrays.set(i % BUSY_ARRAYS, device.copyOf(source));
          }
          stream.synchronize();
        };
    return new Contender(operations, work, () -> rig.expect(data, arrays.getFirst()));
  }

  /** Neighbours belong to different streams, so that their ranges cannot be merged. */
  private static Contender subBuffers(Rig rig, int count) {
    int operations = rig.size(10_000, 100);
    byte[] data = rig.noise(count * PIECE);
    DeviceArray<Byte> target = rig.zeros(INT8, data.length);
    List<NdArray<Byte>> sources = Rows.pieces(rig.pinned(data), PIECE);
    List<NdArray<Byte>> targets = Rows.pieces(target, PIECE);
    Stream[] streams = {rig.stream(), rig.device().uploadStream()};
    Runnable queue =
        () -> {
          for (int i = 0; i < operations; i++) {
            streams[i % 2].copy(sources.get(i % count), targets.get(i % count));
          }
          streams[1].synchronize();
        };
    return rig.contender(operations, queue, data, target);
  }

  /** The mappings are all parts of one Java array, so that each look-up must search them. */
  private static Contender mappings(Rig rig, int count) {
    int operations = rig.size(1000, 20);
    byte[] data = rig.noise(count * PIECE);
    Device device = rig.anotherDevice();
    List<HostArray<Byte>> parts = new ArrayList<>();
    for (long i = 0; i < count; i++) {
      parts.add(HostArray.of(data).subBuffer(i * PIECE, PIECE));
      rig.own(device.map(parts.getLast()));
    }
    Stream stream = device.defaultStream();
    Runnable work =
        () -> {
          for (int i = 0; i < operations; i++) {
            stream.toDevice(parts.get(i % BUSY_ARRAYS * (count / BUSY_ARRAYS)));
          }
          stream.synchronize();
        };
    return new Contender(
        operations,
        work,
        () ->
            rig.expect(Arrays.copyOf(data, PIECE), device.mapped(parts.getFirst()).orElseThrow()));
  }

  private static List<Contender> threads(
      Rig rig, int byteSize, int count, Function<byte[], NdArray<Byte>> host) {
    ExecutorService second = rig.own(Executors.newSingleThreadExecutor());
    Contender mine = uploads(rig, rig.noise(byteSize), count / 2, host);
    Contender theirs = uploads(rig, rig.noise(byteSize), count / 2, host);
    Runnable together =
        () -> {
          CompletableFuture<Void> other = CompletableFuture.runAsync(theirs.work(), second);
          mine.work().run();
          other.join();
        };
    Runnable check =
        () -> {
          mine.check().run();
          theirs.check().run();
        };
    return List.of(
        new Contender(count, together, check), uploads(rig, rig.noise(byteSize), count, host));
  }

  private static Contender uploads(
      Rig rig, byte[] data, int count, Function<byte[], NdArray<Byte>> host) {
    Stream stream = rig.own(rig.device().newStream("uploads"));
    NdArray<Byte> source = host.apply(data);
    DeviceArray<Byte> target = rig.zeros(INT8, data.length);
    Runnable work =
        () -> {
          for (int i = 0; i < count; i++) {
            stream.copy(source, target);
          }
          stream.synchronize();
        };
    return new Contender(count, work, () -> rig.expect(data, target));
  }
}
