package dev.ferry.benchmarks.rows;

import static dev.ferry.DataType.INT8;
import static dev.ferry.benchmarks.rows.Rows.MIB;

import dev.ferry.HostArray;
import dev.ferry.NdArray;
import dev.ferry.benchmarks.harness.Contender;
import dev.ferry.benchmarks.harness.Need;
import dev.ferry.benchmarks.harness.Rig;
import dev.ferry.benchmarks.harness.Row;
import dev.ferry.benchmarks.harness.Row.Baseline;
import dev.ferry.benchmarks.harness.Row.Race;
import dev.ferry.benchmarks.raw.Raw;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.BiFunction;

/** One large copy and a wait, in each direction. */
final class BulkRows {
  private static final int BYTES = 256 * MIB;

  private BulkRows() {}

  static List<Row> on(String backend) {
    Baseline pinned =
        switch (backend) {
          case "opencl" -> new Baseline("blocking JOCL", 0.95);
          case "cuda" -> new Baseline("JCuda", 0.97);
          default -> new Baseline("MemorySegment.copy", 0.95);
        };
    Baseline heap = backend.equals("cuda") ? new Baseline("JCuda", 1.3) : pinned;
    Baseline device = backend.equals("cpu") ? new Baseline(pinned.name(), 0.97) : pinned;
    return List.of(
        row("upload-pinned", "up from pinned", pinned, (r, d) -> uploadPinned(r, Raw.of(r), d)),
        row("download-pinned", "down to pinned", pinned, (r, d) -> downloadPinned(r, Raw.of(r), d)),
        row("upload-heap", "up from the heap", heap, (r, d) -> uploadHeap(r, Raw.of(r), d)),
        row("download-heap", "down to the heap", heap, (r, d) -> downloadHeap(r, Raw.of(r), d)),
        row("device-copy", "on the device", device, (r, d) -> deviceCopy(r, Raw.of(r), d)));
  }

  private static Row row(
      String id,
      String route,
      Baseline baseline,
      BiFunction<Rig, byte[], List<Contender>> contenders) {
    return new Race(
        id,
        "256 MiB " + route,
        Need.real("cpu", "opencl", "cuda"),
        BYTES,
        List.of(baseline),
        rig -> contenders.apply(rig, rig.noise(rig.size(BYTES, MIB))));
  }

  private static Contender ferry(Rig rig, NdArray<Byte> source, NdArray<Byte> target, byte[] data) {
    return rig.contender(1, () -> rig.stream().copy(source, target), data, target);
  }

  private static <D, P> List<Contender> uploadPinned(Rig rig, Raw<D, P> raw, byte[] data) {
    P source = raw.pinned(data);
    D target = raw.allocate(data.length);
    return List.of(
        ferry(rig, rig.pinned(data), rig.zeros(INT8, data.length), data),
        raw.contender(1, () -> raw.uploadPinned(source, target, data.length), data, target));
  }

  private static <D, P> List<Contender> downloadPinned(Rig rig, Raw<D, P> raw, byte[] data) {
    D source = raw.onDevice(data);
    P target = raw.allocatePinned(data.length);
    return List.of(
        ferry(rig, rig.onDevice(data, INT8, data.length), rig.pinned(data.length), data),
        new Contender(
            1,
            () -> raw.downloadPinned(source, target, data.length),
            () -> Rig.expect(data, raw.segment(target))));
  }

  private static <D> List<Contender> uploadHeap(Rig rig, Raw<D, ?> raw, byte[] data) {
    D target = raw.allocate(data.length);
    return List.of(
        ferry(rig, HostArray.of(data), rig.zeros(INT8, data.length), data),
        raw.contender(1, () -> raw.upload(data, target), data, target));
  }

  private static <D> List<Contender> downloadHeap(Rig rig, Raw<D, ?> raw, byte[] data) {
    D source = raw.onDevice(data);
    byte[] target = new byte[data.length];
    HostArray<Byte> ours = HostArray.of(new byte[data.length]);
    return List.of(
        ferry(rig, rig.onDevice(data, INT8, data.length), ours, data),
        new Contender(
            1,
            () -> raw.download(source, target),
            () -> Rig.expect(data, MemorySegment.ofArray(target))));
  }

  private static <D> List<Contender> deviceCopy(Rig rig, Raw<D, ?> raw, byte[] data) {
    return List.of(
        ferry(rig, rig.onDevice(data, INT8, data.length), rig.zeros(INT8, data.length), data),
        rawDeviceCopy(raw, data));
  }

  static <D> Contender rawDeviceCopy(Raw<D, ?> raw, byte[] data) {
    D source = raw.onDevice(data);
    D target = raw.allocate(data.length);
    return raw.contender(1, () -> raw.copy(source, target, data.length), data, target);
  }
}
