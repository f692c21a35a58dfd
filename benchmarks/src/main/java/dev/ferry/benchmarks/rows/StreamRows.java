package dev.ferry.benchmarks.rows;

import static dev.ferry.DataType.INT32;
import static dev.ferry.DataType.INT8;
import static dev.ferry.benchmarks.rows.Rows.KIB;
import static dev.ferry.benchmarks.rows.Rows.MIB;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.HostPinnedArray;
import dev.ferry.Kernel;
import dev.ferry.NdArray;
import dev.ferry.Recording;
import dev.ferry.Stream;
import dev.ferry.benchmarks.harness.Contender;
import dev.ferry.benchmarks.harness.Masks;
import dev.ferry.benchmarks.harness.Need;
import dev.ferry.benchmarks.harness.Rig;
import dev.ferry.benchmarks.harness.Row;
import dev.ferry.benchmarks.harness.Row.Baseline;
import dev.ferry.benchmarks.harness.Row.Race;
import dev.ferry.benchmarks.raw.CudaSteps;
import dev.ferry.benchmarks.raw.RawCalls;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.ObjIntConsumer;

/** Kernels, and work that passes between streams. */
final class StreamRows {
  private static final int HOP_BYTES = 64 * KIB;
  private static final int HOPS = 100;
  private static final int LAUNCHES = 200;
  private static final int STEP_LAUNCHES = 50;
  private static final int ITEMS = 256;
  private static final int PIPELINE_BYTES = 256 * MIB;
  private static final int PIPELINE_PIECES = 16;

  private static final Kernel FLIP =
      Kernel.builder("flip")
          .scalar("a", INT32)
          .inOut("y", INT32)
          .c("y[i] ^= a;")
          .java(StreamRows::flip)
          .build();

  private StreamRows() {}

  static List<Row> on(String backend) {
    boolean cuda = backend.equals("cuda");
    Need driver = Need.real("opencl", "cuda");
    Baseline bare = new Baseline("bare downcalls");
    return List.of(
        new Race(
            "two-streams",
            "64 KiB copies, alternating streams",
            driver,
            HOP_BYTES,
            cuda
                ? List.of(new Baseline("JCuda with events", 0.95), bare)
                : List.of(new Baseline("JOCL with events", 0.95)),
            rig -> Rows.against(ferryHops(rig), RawCalls.of(rig).hops(rig.noise(HOP_BYTES), HOPS))),
        new Race(
            "launch",
            "Launch a small kernel",
            driver.and(Need.KERNELS),
            0,
            cuda ? List.of(new Baseline("JCuda", 0.9), bare) : List.of(new Baseline("JOCL", 0.9)),
            rig -> Rows.against(ferryLaunches(rig), RawCalls.of(rig).launches(ITEMS, LAUNCHES))),
        new Race(
            "replay-graph",
            "Replay 50 tiny lambdas",
            Need.real("cuda").and(Need.KERNELS),
            0,
            List.of(new Baseline("50 bare launches"), new Baseline("a raw CUDA graph")),
            StreamRows::replays),
        new Race(
            "pipeline",
            "Up, kernel, down on three streams",
            Need.real("cuda").and(Need.KERNELS),
            PIPELINE_BYTES,
            List.of(new Baseline("one stream", 1.6)),
            StreamRows::pipelines));
  }

  /** Each copy reads what the one before it wrote, on the other stream, around a ring of three. */
  private static Contender ferryHops(Rig rig) {
    byte[] data = rig.noise(HOP_BYTES);
    List<NdArray<Byte>> ring =
        List.of(
            rig.onDevice(data, INT8, HOP_BYTES),
            rig.zeros(INT8, HOP_BYTES),
            rig.zeros(INT8, HOP_BYTES));
    Stream[] streams = {rig.device().uploadStream(), rig.stream()};
    Runnable hops =
        () -> {
          for (int i = 0; i < HOPS; i++) {
            streams[i % 2].copy(ring.get(i % 3), ring.get((i + 1) % 3));
          }
        };
    return rig.contender(HOPS, hops, data, ring.get(2));
  }

  /** Returns the launches of a small lambda, and of the {@link Kernel} that does the same. */
  static List<Contender> lambdaAndKernel(Rig rig) {
    Stream stream = rig.stream();
    return List.of(
        launches(rig, (y, a) -> stream.forEach(ITEMS, i -> y.set(i, y.get(i) ^ a))),
        ferryLaunches(rig));
  }

  private static Contender ferryLaunches(Rig rig) {
    Stream stream = rig.stream();
    return launches(rig, (y, a) -> stream.launch(FLIP, ITEMS, a, y));
  }

  private static Contender launches(Rig rig, ObjIntConsumer<DeviceArray<Integer>> flip) {
    Masks masks = new Masks(rig, ITEMS);
    DeviceArray<Integer> y = rig.onDevice(masks.data(), INT32, ITEMS);
    Stream stream = rig.stream();
    Runnable work =
        () -> {
          for (int i = 0; i < LAUNCHES; i++) {
            flip.accept(y, masks.next());
          }
          stream.synchronize();
        };
    return new Contender(LAUNCHES, work, () -> rig.expect(masks.expected(), y));
  }

  private static void flip(Kernel.Arguments arguments, long from, long to) {
    int a = arguments.scalar("a", INT32);
    MemorySegment y = arguments.segment("y");
    for (long i = from; i < to; i++) {
      y.setAtIndex(JAVA_INT, i, y.getAtIndex(JAVA_INT, i) ^ a);
    }
  }

  private static List<Contender> replays(Rig rig) {
    int steps = rig.size(40, 3);
    Masks masks = new Masks(rig, ITEMS);
    DeviceArray<Integer> y = rig.onDevice(masks.data(), INT32, ITEMS);
    Consumer<Stream> step =
        stream -> {
          for (int launch = 0; launch < STEP_LAUNCHES; launch++) {
            int a = masks.next();
            stream.forEach(ITEMS, i -> y.set(i, y.get(i) ^ a));
          }
        };
    Recording recording = rig.own(rig.device().record(step));
    IntConsumer replay =
        count -> {
          for (int i = 0; i < count; i++) {
            rig.stream().replay(recording);
          }
          rig.stream().synchronize();
        };
    CudaSteps raw = new CudaSteps(rig, ITEMS, STEP_LAUNCHES, steps);
    return List.of(
        Masks.repeating(steps, replay, () -> rig.expect(masks.expected(), y)),
        raw.launched(),
        raw.asAGraph());
  }

  private static List<Contender> pipelines(Rig rig) {
    Masks masks = new Masks(rig, rig.size(PIPELINE_BYTES, MIB) / 4);
    int mask = masks.next();
    Device device = rig.device();
    List<Stream> three =
        List.of(device.uploadStream(), device.computeStream(), device.downloadStream());
    List<Stream> one = List.of(rig.stream(), rig.stream(), rig.stream());
    return List.of(pipeline(rig, masks, mask, three), pipeline(rig, masks, mask, one));
  }

  private static Contender pipeline(Rig rig, Masks masks, int mask, List<Stream> streams) {
    int bytes = masks.data().length;
    int items = bytes / 4 / PIPELINE_PIECES;
    HostPinnedArray<Byte> result = rig.pinned(bytes);
    List<NdArray<Integer>> in = Rows.pieces(rig.pinned(masks.data()).reinterpret(INT32), items);
    List<NdArray<Integer>> work = Rows.pieces(rig.zeros(INT32, bytes / 4), items);
    List<NdArray<Integer>> out = Rows.pieces(result.reinterpret(INT32), items);
    Runnable stages =
        () -> {
          for (int i = 0; i < PIPELINE_PIECES; i++) {
            streams.get(0).copy(in.get(i), work.get(i));
            streams.get(1).launch(FLIP, items, mask, work.get(i));
            streams.get(2).copy(work.get(i), out.get(i));
          }
          streams.get(2).synchronize();
        };
    return new Contender(1, stages, () -> rig.expect(masks.expected(), result));
  }
}
