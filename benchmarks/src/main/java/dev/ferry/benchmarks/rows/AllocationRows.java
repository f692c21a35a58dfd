package dev.ferry.benchmarks.rows;

import static dev.ferry.DataType.INT8;
import static dev.ferry.benchmarks.rows.Rows.MIB;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.HostPinnedArray;
import dev.ferry.NdArray;
import dev.ferry.benchmarks.harness.Contender;
import dev.ferry.benchmarks.harness.Need;
import dev.ferry.benchmarks.harness.Rig;
import dev.ferry.benchmarks.harness.Row;
import dev.ferry.benchmarks.harness.Row.Baseline;
import dev.ferry.benchmarks.harness.Row.Race;
import dev.ferry.benchmarks.raw.RawCuda;
import dev.ferry.benchmarks.raw.RawOpenCl;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Consumer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.JCudaDriver;
import org.jocl.CL;
import org.jocl.cl_mem;

/** Arrays that live for a moment. */
final class AllocationRows {
  private static final int ARRAYS = 100;

  /**
   * An array's Java objects take about 100 ns. In a heap that has never been written, page faults
   * would cost several times that for the first few million.
   */
  private static final List<String> TOUCHED_HEAP =
      List.of("-Xms256m", "-Xmx256m", "-XX:+AlwaysPreTouch");

  private AllocationRows() {}

  static List<Row> on(String backend) {
    boolean cuda = backend.equals("cuda");
    return List.of(
        new Race(
            "allocate-upload",
            "Allocate, upload 64 MiB, close",
            Need.real("opencl"),
            64 * MIB,
            List.of(new Baseline("JOCL", 5)),
            AllocationRows::allocateAndUpload),
        new Race(
            "allocate",
            "Allocate and close 1 MiB, warm",
            Need.real("opencl", "cuda"),
            0,
            List.of(cuda ? new Baseline("cuMemAlloc", 20) : new Baseline("clCreateBuffer", 3)),
            rig -> List.of(ferryAllocations(rig), cuda ? cuMemAlloc(rig) : clCreateBuffer(rig)),
            cuda ? List.of() : TOUCHED_HEAP));
  }

  /** The arrays are gone when the work ends, so a check runs it once more and looks inside. */
  private static List<Contender> allocateAndUpload(Rig rig) {
    byte[] data = rig.noise(rig.size(64 * MIB, MIB));
    HostPinnedArray<Byte> pinned = rig.pinned(data);
    Consumer<Consumer<NdArray<Byte>>> ferry =
        use -> {
          try (DeviceArray<Byte> array = rig.device().allocate(INT8, data.length)) {
            rig.stream().copy(pinned, array);
            rig.stream().synchronize();
            use.accept(array);
          }
        };
    RawOpenCl raw = new RawOpenCl(rig);
    ByteBuffer mapped = raw.pinned(data);
    Consumer<Consumer<cl_mem>> jocl =
        use -> {
          cl_mem buffer = raw.create(CL.CL_MEM_READ_WRITE, data.length);
          raw.uploadPinned(mapped, buffer, data.length);
          use.accept(buffer);
          RawOpenCl.check(CL.clReleaseMemObject(buffer));
        };
    return List.of(
        new Contender(1, () -> ferry.accept(_ -> {}), () -> ferry.accept(a -> rig.expect(data, a))),
        new Contender(1, () -> jocl.accept(_ -> {}), () -> jocl.accept(b -> raw.expect(data, b))));
  }

  private static Contender ferryAllocations(Rig rig) {
    Device device = rig.device();
    Runnable work =
        () -> {
          for (int i = 0; i < ARRAYS; i++) {
            device.allocate(INT8, MIB).close();
          }
        };
    return new Contender(ARRAYS, work, () -> rig.expect(new byte[MIB], rig.zeros(INT8, MIB)));
  }

  /** No data moves, here or on CUDA: each call's status is the check. */
  private static Contender clCreateBuffer(Rig rig) {
    RawOpenCl raw = new RawOpenCl(rig);
    Runnable work =
        () -> {
          for (int i = 0; i < ARRAYS; i++) {
            RawOpenCl.check(CL.clReleaseMemObject(raw.create(CL.CL_MEM_READ_WRITE, MIB)));
          }
        };
    return new Contender(ARRAYS, work, () -> {});
  }

  private static Contender cuMemAlloc(Rig rig) {
    RawCuda raw = new RawCuda(rig);
    CUdeviceptr buffer = new CUdeviceptr();
    Runnable calls =
        () -> {
          for (int i = 0; i < ARRAYS; i++) {
            RawCuda.check(JCudaDriver.cuMemAlloc(buffer, MIB));
            RawCuda.check(JCudaDriver.cuMemFree(buffer));
          }
        };
    return new Contender(ARRAYS, () -> raw.inContext(calls), () -> {});
  }
}
