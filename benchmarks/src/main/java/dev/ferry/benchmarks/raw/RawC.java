package dev.ferry.benchmarks.raw;

import static dev.ferry.DataType.FLOAT32;

import dev.ferry.DeviceArray;
import dev.ferry.HostArray;
import dev.ferry.Kernel;
import dev.ferry.Stream;
import dev.ferry.benchmarks.harness.Rig;
import dev.ferry.benchmarks.harness.Sweeper;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.jocl.cl_kernel;
import org.jocl.cl_mem;

/**
 * A hand-written kernel, with its sizes as constants and no checks. On OpenCL it is launched with
 * JOCL. On CUDA it is a {@link Kernel}, which adds only the test of {@code i} against the count.
 *
 * @param body the C for work item {@code i}, which sees {@code a}, {@code x} and {@code y}
 * @param groupSize the work items in one of OpenCL's groups
 */
public record RawC(String body, long workItems, long groupSize) {
  /** Returns this kernel on copies of {@code x} and {@code y}. */
  public Sweeper on(Rig rig, HostArray<?> x, HostArray<?> y) {
    return rig.device().info().backend().equals("opencl") ? jocl(rig, x, y) : kernel(rig, x, y);
  }

  private Sweeper jocl(Rig rig, HostArray<?> x, HostArray<?> y) {
    String source =
        """
        kernel void sweep(float a, global const %1$s *restrict x, global %1$s *restrict y) {
          size_t i = get_global_id(0);
          %2$s
          %3$s
        }
        """
            .formatted(
                x.type().equals(FLOAT32) ? "float" : "double",
                workItems % groupSize == 0 ? "" : "if (i >= " + workItems + ") return;",
                body);
    RawOpenCl raw = new RawOpenCl(rig);
    cl_kernel kernel = raw.compile("sweep", source);
    byte[] bytes = y.segment().toArray(ValueLayout.JAVA_BYTE);
    cl_mem target = raw.onDevice(bytes);
    cl_mem read = raw.onDevice(x.segment().toArray(ValueLayout.JAVA_BYTE));
    RawOpenCl.check(CL.clSetKernelArg(kernel, 1, Sizeof.cl_mem, Pointer.to(read)));
    RawOpenCl.check(CL.clSetKernelArg(kernel, 2, Sizeof.cl_mem, Pointer.to(target)));
    long[] all = {Math.ceilDiv(workItems, groupSize) * groupSize};
    long[] group = {groupSize};
    return new Sweeper(
        weights -> {
          for (float a : weights) {
            RawOpenCl.check(
                CL.clSetKernelArg(kernel, 0, Sizeof.cl_float, Pointer.to(new float[] {a})));
            RawOpenCl.check(
                CL.clEnqueueNDRangeKernel(raw.queue(), kernel, 1, null, all, group, 0, null, null));
          }
          raw.finish();
        },
        () -> {
          raw.download(target, bytes);
          return MemorySegment.ofArray(bytes);
        });
  }

  private Sweeper kernel(Rig rig, HostArray<?> x, HostArray<?> y) {
    Kernel kernel =
        Kernel.builder("sweep")
            .scalar("a", FLOAT32)
            .in("x", x.type())
            .inOut("y", y.type())
            .c(body)
            .build();
    DeviceArray<?> read = rig.onDevice(x);
    DeviceArray<?> target = rig.onDevice(y);
    Stream stream = rig.stream();
    return rig.sweeper(a -> stream.launch(kernel, workItems, a, read, target), target);
  }
}
