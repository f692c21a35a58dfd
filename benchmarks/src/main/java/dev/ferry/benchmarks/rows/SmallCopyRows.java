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
import dev.ferry.benchmarks.raw.CudaCalls;
import dev.ferry.benchmarks.raw.RawAparapi;
import dev.ferry.benchmarks.raw.RawCalls;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** Copies so small that the calls are the cost. */
final class SmallCopyRows {
  private static final int COPIES = 1000;
  private static final int TRIPS = 20;

  private SmallCopyRows() {}

  static List<Row> on(String backend) {
    boolean cuda = backend.equals("cuda");
    Need driver = Need.real("opencl", "cuda");
    Baseline queued = new Baseline(cuda ? "JCuda" : "non-blocking JOCL");
    return List.of(
        new Race(
            "small-uploads",
            "1,000 neighbouring 1 KiB uploads",
            driver,
            0,
            List.of(
                cuda ? queued : new Baseline(queued.name(), 6), new Baseline("bare downcalls", 3)),
            rig -> uploads(rig, Uploads.neighbouring(rig, rig.size(COPIES, 20)))),
        new Race(
            "scattered-uploads",
            "1,000 scattered 1 KiB uploads",
            driver,
            0,
            List.of(queued, new Baseline("bare downcalls", 1.5)),
            rig -> uploads(rig, Uploads.scattered(rig, rig.size(COPIES, 20)))),
        new Race(
            "batched-uploads",
            "1,000 scattered 1 KiB uploads",
            CudaCalls.BATCHES,
            0,
            List.of(new Baseline("one cuMemcpyBatchAsync")),
            SmallCopyRows::againstABatch),
        new Race(
            "round-trip",
            "1 KiB heap array up and back",
            driver,
            0,
            cuda
                ? List.of(new Baseline("blocking JCuda", 1.2), new Baseline("bare downcalls"))
                : List.of(new Baseline("blocking JOCL", 1.2)),
            rig -> roundTrips(rig, rig.noise(KIB))),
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

  private static List<Contender> uploads(Rig rig, Uploads uploads) {
    return Rows.against(ferryUploads(rig, uploads), RawCalls.of(rig).uploads(uploads));
  }

  private static List<Contender> againstABatch(Rig rig) {
    Uploads uploads = Uploads.scattered(rig, rig.size(COPIES, 20));
    return List.of(ferryUploads(rig, uploads), new CudaCalls(rig).batchedUploads(uploads));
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

  private static List<Contender> roundTrips(Rig rig, byte[] data) {
    return Rows.against(
        ferryRoundTrips(rig, data, TRIPS), RawCalls.of(rig).roundTrips(data, TRIPS));
  }

  private static List<Contender> againstAparapi(Rig rig, byte[] data, int trips) {
    return List.of(ferryRoundTrips(rig, data, trips), RawAparapi.roundTrips(rig, data, trips));
  }

  /** This driver moves nothing, so the contenders have no data to check. */
  private static List<Contender> queuedCopy(Rig rig) {
    Uploads uploads = Uploads.neighbouring(rig, COPIES);
    return List.of(
        new Contender(COPIES, ferryUploads(rig, uploads).work(), () -> {}),
        new Contender(COPIES, new CudaCalls(rig).jcudaUploads(uploads).work(), () -> {}));
  }
}
