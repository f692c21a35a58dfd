package dev.ferry.benchmarks.rows;

import static dev.ferry.DataType.INT8;
import static dev.ferry.benchmarks.rows.Rows.KIB;
import static dev.ferry.benchmarks.rows.Rows.MIB;

import dev.ferry.DeviceArray;
import dev.ferry.DeviceInfo;
import dev.ferry.HostArray;
import dev.ferry.NdArray;
import dev.ferry.Stream;
import dev.ferry.benchmarks.harness.Contender;
import dev.ferry.benchmarks.harness.Need;
import dev.ferry.benchmarks.harness.Rig;
import dev.ferry.benchmarks.harness.Row;
import dev.ferry.benchmarks.harness.Row.Baseline;
import dev.ferry.benchmarks.harness.Row.Race;
import dev.ferry.benchmarks.harness.Uploads;
import dev.ferry.benchmarks.raw.OpenClDowncall;
import dev.ferry.benchmarks.raw.RawAparapi;
import dev.ferry.benchmarks.raw.RawCuda;
import dev.ferry.benchmarks.raw.RawOpenCl;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.JCudaDriver;
import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.cl_mem;

/** Copies so small that the calls are the cost. */
final class SmallCopyRows {
  private static final int COPIES = 1000;
  private static final int TRIPS = 20;

  private SmallCopyRows() {}

  static List<Row> all() {
    return List.of(
        new Race(
            "small-uploads",
            "1,000 neighbouring 1 KiB uploads",
            Need.real("opencl"),
            0,
            List.of(new Baseline("non-blocking JOCL", 6), new Baseline("bare downcalls", 3)),
            rig -> smallUploads(rig, Uploads.neighbouring(rig, rig.size(COPIES, 20)))),
        new Race(
            "scattered-uploads",
            "1,000 scattered 1 KiB uploads",
            Need.real("opencl"),
            0,
            List.of(new Baseline("non-blocking JOCL"), new Baseline("bare downcalls", 1.5)),
            rig -> smallUploads(rig, Uploads.scattered(rig, rig.size(COPIES, 20)))),
        new Race(
            "round-trip",
            "1 KiB heap array up and back",
            Need.real("opencl"),
            0,
            List.of(new Baseline("blocking JOCL", 1.2)),
            SmallCopyRows::roundTrip),
        new Race(
            "aparapi-small",
            "1 KiB heap array up and back",
            Need.APARAPI,
            0,
            List.of(new Baseline("Aparapi put and get")),
            rig -> againstAparapi(rig, rig.noise(KIB), TRIPS)),
        new Race(
            "aparapi-large",
            "64 MiB heap array up and back",
            Need.APARAPI.and(
                Need.that(
                    device -> device.kind() != DeviceInfo.Kind.CPU,
                    "needs a GPU: on a CPU, Aparapi copies nothing")),
            128 * MIB,
            List.of(new Baseline("Aparapi put and get")),
            rig -> againstAparapi(rig, rig.noise(rig.size(64 * MIB, MIB)), 1)),
        new Race(
            "queued-copy",
            "One queued copy, idle driver",
            Need.that(Need::isIdle, "needs scripts/with-cuda-stand-in --idle"),
            0,
            List.of(new Baseline("cuMemcpyHtoDAsync", 1)),
            SmallCopyRows::queuedCopy));
  }

  /** Uploads from pinned memory, between sub-buffers that were made beforehand. */
  static Contender ferryUploads(Rig rig, Uploads uploads) {
    NdArray<Byte> source = rig.pinned(uploads.source());
    NdArray<Byte> target = rig.onDevice(HostArray.of(uploads.background()));
    List<NdArray<Byte>> sources = new ArrayList<>();
    List<NdArray<Byte>> targets = new ArrayList<>();
    for (int i = 0; i < uploads.count(); i++) {
      sources.add(source.subBuffer(uploads.sourceOffset(i), Uploads.BYTES));
      targets.add(target.subBuffer(uploads.targetOffset(i), Uploads.BYTES));
    }
    Stream stream = rig.stream();
    return rig.contender(
        uploads.count(), () -> Rows.copyEach(stream, sources, targets), uploads.expected(), target);
  }

  private static List<Contender> smallUploads(Rig rig, Uploads uploads) {
    RawOpenCl raw = new RawOpenCl(rig);
    return List.of(
        ferryUploads(rig, uploads), joclUploads(raw, uploads), downcallUploads(raw, uploads));
  }

  private static Contender joclUploads(RawOpenCl raw, Uploads uploads) {
    Pointer pinned = Pointer.to(raw.pinned(uploads.source()));
    Pointer[] sources = new Pointer[uploads.count()];
    Arrays.setAll(sources, i -> pinned.withByteOffset(uploads.sourceOffset(i)));
    cl_mem target = raw.onDevice(uploads.background());
    Runnable work =
        () -> {
          for (int i = 0; i < sources.length; i++) {
            long at = uploads.targetOffset(i);
            RawOpenCl.check(
                CL.clEnqueueWriteBuffer(
                    raw.queue(), target, false, at, KIB, sources[i], 0, null, null));
          }
          raw.finish();
        };
    return raw.contender(sources.length, work, uploads.expected(), target);
  }

  private static Contender downcallUploads(RawOpenCl raw, Uploads uploads) {
    long source = raw.segment(raw.pinned(uploads.source())).address();
    cl_mem target = raw.onDevice(uploads.background());
    long queue = raw.queue().getNativePointer();
    long buffer = target.getNativePointer();
    Runnable work =
        () -> {
          for (int i = 0; i < uploads.count(); i++) {
            OpenClDowncall.upload(
                queue, source + uploads.sourceOffset(i), buffer, uploads.targetOffset(i), KIB);
          }
          raw.finish();
        };
    return raw.contender(uploads.count(), work, uploads.expected(), target);
  }

  private static Contender ferryRoundTrips(Rig rig, byte[] data, int trips) {
    byte[] back = new byte[data.length];
    DeviceArray<Byte> array = rig.zeros(INT8, data.length);
    Stream stream = rig.stream();
    Runnable work =
        () -> {
          for (int i = 0; i < trips; i++) {
            stream.copy(HostArray.of(data), array);
            stream.copy(array, HostArray.of(back));
          }
        };
    return new Contender(trips, work, () -> Rig.expect(data, MemorySegment.ofArray(back)));
  }

  private static List<Contender> roundTrip(Rig rig) {
    byte[] data = rig.noise(KIB);
    byte[] back = new byte[KIB];
    RawOpenCl raw = new RawOpenCl(rig);
    cl_mem buffer = raw.allocate(KIB);
    Runnable work =
        () -> {
          for (int i = 0; i < TRIPS; i++) {
            raw.upload(data, buffer);
            raw.download(buffer, back);
          }
        };
    return List.of(
        ferryRoundTrips(rig, data, TRIPS),
        new Contender(TRIPS, work, () -> Rig.expect(data, MemorySegment.ofArray(back))));
  }

  private static List<Contender> againstAparapi(Rig rig, byte[] data, int trips) {
    return List.of(ferryRoundTrips(rig, data, trips), RawAparapi.roundTrips(rig, data, trips));
  }

  /** This driver moves nothing, so the contenders have no data to check. */
  private static List<Contender> queuedCopy(Rig rig) {
    Uploads uploads = Uploads.neighbouring(rig, COPIES);
    byte[] data = uploads.source();
    RawCuda raw = new RawCuda(rig);
    jcuda.Pointer pinned = raw.pinned(data);
    CUdeviceptr buffer = raw.allocate(data.length);
    jcuda.Pointer[] sources = new jcuda.Pointer[COPIES];
    CUdeviceptr[] targets = new CUdeviceptr[COPIES];
    Arrays.setAll(sources, i -> pinned.withByteOffset((long) i * KIB));
    Arrays.setAll(targets, i -> buffer.withByteOffset((long) i * KIB));
    Runnable calls =
        () -> {
          for (int i = 0; i < COPIES; i++) {
            RawCuda.check(JCudaDriver.cuMemcpyHtoDAsync(targets[i], sources[i], KIB, raw.stream()));
          }
        };
    return List.of(
        new Contender(COPIES, ferryUploads(rig, uploads).work(), () -> {}),
        new Contender(COPIES, () -> raw.finish(calls), () -> {}));
  }
}
