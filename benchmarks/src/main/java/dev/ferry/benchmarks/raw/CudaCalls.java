package dev.ferry.benchmarks.raw;

import static dev.ferry.benchmarks.raw.CudaDowncalls.handle;
import static dev.ferry.benchmarks.raw.RawCuda.check;

import dev.ferry.benchmarks.harness.Contender;
import dev.ferry.benchmarks.harness.Masks;
import dev.ferry.benchmarks.harness.Need;
import dev.ferry.benchmarks.harness.Rig;
import dev.ferry.benchmarks.harness.Uploads;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;

/** Small work through JCuda and through bare downcalls. The context is set once for all of it. */
public final class CudaCalls implements RawCalls {
  /** The need for a driver that has {@link #batchedUploads}. */
  public static final Need BATCHES =
      Need.real("cuda")
          .and(Need.that(_ -> CudaDowncalls.hasBatches(), "needs CUDA 13's cuMemcpyBatchAsync"));

  private final Rig rig;
  private final RawCuda raw;
  private final long stream;

  /** Joins the context of the rig's CUDA device. */
  public CudaCalls(Rig rig) {
    this.rig = rig;
    raw = new RawCuda(rig);
    stream = handle(raw.stream());
  }

  @Override
  public List<Contender> uploads(Uploads uploads) {
    return List.of(jcudaUploads(uploads), bareUploads(uploads));
  }

  /** Returns the first of {@link #uploads}. */
  public Contender jcudaUploads(Uploads uploads) {
    Pointer pinned = raw.pinned(uploads.source());
    CUdeviceptr buffer = raw.onDevice(uploads.background());
    Pointer[] sources = new Pointer[uploads.count()];
    CUdeviceptr[] targets = new CUdeviceptr[uploads.count()];
    Arrays.setAll(sources, i -> pinned.withByteOffset(uploads.sourceOffset(i)));
    Arrays.setAll(targets, i -> buffer.withByteOffset(uploads.targetOffset(i)));
    Runnable calls =
        () -> {
          for (int i = 0; i < sources.length; i++) {
            check(
                JCudaDriver.cuMemcpyHtoDAsync(targets[i], sources[i], Uploads.BYTES, raw.stream()));
          }
        };
    return queued(uploads.count(), calls, uploads.expected(), buffer);
  }

  private Contender bareUploads(Uploads uploads) {
    long source = handle(raw.pinned(uploads.source()));
    CUdeviceptr buffer = raw.onDevice(uploads.background());
    long target = handle(buffer);
    Runnable calls =
        () -> {
          for (int i = 0; i < uploads.count(); i++) {
            long from = source + uploads.sourceOffset(i);
            CudaDowncalls.upload(from, target + uploads.targetOffset(i), Uploads.BYTES, stream);
          }
        };
    return queued(uploads.count(), calls, uploads.expected(), buffer);
  }

  /** Queues all of {@code uploads} with one call, from lists that were made beforehand. */
  public Contender batchedUploads(Uploads uploads) {
    long source = handle(raw.pinned(uploads.source()));
    CUdeviceptr buffer = raw.onDevice(uploads.background());
    int count = uploads.count();
    Runnable call =
        CudaDowncalls.batch(
            IntStream.range(0, count).mapToLong(i -> source + uploads.sourceOffset(i)).toArray(),
            IntStream.range(0, count)
                .mapToLong(i -> handle(buffer) + uploads.targetOffset(i))
                .toArray(),
            IntStream.range(0, count).mapToLong(_ -> Uploads.BYTES).toArray(),
            stream,
            rig.arena());
    return queued(count, call, uploads.expected(), buffer);
  }

  @Override
  public List<Contender> roundTrips(byte[] data, int trips) {
    return List.of(blockingTrips(data, trips), stagedTrips(data, trips));
  }

  private Contender blockingTrips(byte[] data, int trips) {
    byte[] back = new byte[data.length];
    Pointer source = Pointer.to(data);
    Pointer target = Pointer.to(back);
    CUdeviceptr buffer = raw.allocate(data.length);
    Runnable trip =
        () -> {
          check(JCudaDriver.cuMemcpyHtoD(buffer, source, data.length));
          check(JCudaDriver.cuMemcpyDtoH(target, buffer, data.length));
        };
    return trips(trips, trip, data, back);
  }

  /** Goes through pinned memory, so that a trip has only one wait. */
  private Contender stagedTrips(byte[] data, int trips) {
    byte[] back = new byte[data.length];
    MemorySegment source = MemorySegment.ofArray(data);
    MemorySegment target = MemorySegment.ofArray(back);
    MemorySegment up = raw.segment(raw.allocatePinned(data.length));
    MemorySegment down = raw.segment(raw.allocatePinned(data.length));
    long buffer = handle(raw.allocate(data.length));
    Runnable trip =
        () -> {
          up.copyFrom(source);
          CudaDowncalls.upload(up.address(), buffer, data.length, stream);
          CudaDowncalls.download(buffer, down.address(), data.length, stream);
          check(JCudaDriver.cuStreamSynchronize(raw.stream()));
          target.copyFrom(down);
        };
    return trips(trips, trip, data, back);
  }

  private Contender trips(int trips, Runnable trip, byte[] data, byte[] back) {
    Runnable calls =
        () -> {
          for (int i = 0; i < trips; i++) {
            trip.run();
          }
        };
    return new Contender(
        trips, () -> raw.inContext(calls), () -> Rig.expect(data, MemorySegment.ofArray(back)));
  }

  @Override
  public List<Contender> hops(byte[] data, int hops) {
    return List.of(jcudaHops(data, hops), bareHops(data, hops));
  }

  private Contender jcudaHops(byte[] data, int hops) {
    CUdeviceptr[] ring = ring(data);
    CUstream[] streams = {raw.newStream(), raw.stream()};
    CUevent event = raw.newEvent();
    Runnable calls =
        () -> {
          for (int i = 0; i < hops; i++) {
            if (i > 0) {
              check(JCudaDriver.cuEventRecord(event, streams[(i - 1) % 2]));
              check(JCudaDriver.cuStreamWaitEvent(streams[i % 2], event, 0));
            }
            check(
                JCudaDriver.cuMemcpyDtoDAsync(
                    ring[(i + 1) % 3], ring[i % 3], data.length, streams[i % 2]));
          }
        };
    return queued(hops, calls, data, ring[2]);
  }

  private Contender bareHops(byte[] data, int hops) {
    CUdeviceptr[] buffers = ring(data);
    long[] ring = Arrays.stream(buffers).mapToLong(CudaDowncalls::handle).toArray();
    long[] streams = {handle(raw.newStream()), stream};
    long event = handle(raw.newEvent());
    Runnable calls =
        () -> {
          for (int i = 0; i < hops; i++) {
            if (i > 0) {
              CudaDowncalls.order(streams[(i - 1) % 2], event, streams[i % 2]);
            }
            CudaDowncalls.copy(ring[i % 3], ring[(i + 1) % 3], data.length, streams[i % 2]);
          }
        };
    return queued(hops, calls, data, buffers[2]);
  }

  private CUdeviceptr[] ring(byte[] data) {
    return new CUdeviceptr[] {
      raw.onDevice(data), raw.allocate(data.length), raw.allocate(data.length)
    };
  }

  @Override
  public List<Contender> launches(int items, int launches) {
    CudaFlip flip = new CudaFlip(rig, raw, items);
    return List.of(launches(flip::jcuda, items, launches), launches(flip::bare, items, launches));
  }

  private Contender launches(Function<CUdeviceptr, IntConsumer> kernel, int items, int launches) {
    Masks masks = new Masks(rig, items);
    CUdeviceptr y = raw.onDevice(masks.data());
    IntConsumer launch = kernel.apply(y);
    Runnable calls =
        () -> {
          for (int i = 0; i < launches; i++) {
            launch.accept(masks.next());
          }
        };
    return new Contender(launches, () -> raw.finish(calls), () -> raw.expect(masks.expected(), y));
  }

  private Contender queued(int operations, Runnable calls, byte[] expected, CUdeviceptr target) {
    return raw.contender(operations, () -> raw.finish(calls), expected, target);
  }
}
