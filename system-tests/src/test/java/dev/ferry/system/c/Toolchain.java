package dev.ferry.system.c;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ferry.DataType;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceInfo;
import dev.ferry.Ferry;
import dev.ferry.HostArray;
import dev.ferry.Kernel;
import dev.ferry.Kernel.Parameter;
import dev.ferry.compiler.c.CKernel;
import dev.ferry.compiler.c.CPrinter;
import dev.ferry.compiler.c.FaultRecord;
import dev.ferry.compiler.c.Launch;
import dev.ferry.compiler.c.Style;
import dev.ferry.compiler.ir.Program;
import dev.ferry.system.Run;
import dev.ferry.system.watch.Target;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** The ways in which a printed body is compiled and run. */
enum Toolchain {
  /** The OpenCL device, in its own style. */
  OPENCL,
  /** The same in a GPU's style, as if it assured nothing of floats and had no 64-bit atomics. */
  POOR_OPENCL,
  CUDA,
  /** The host's C compiler, in a CPU's style, with a trap on undefined behaviour. */
  PLAIN_C;

  private static final String POVERTY =
      """
      #undef FERRY_FP32_DENORMALS
      #undef FERRY_EXACT_FP32_DIVIDE_SQRT
      #undef cl_khr_int64_base_atomics
      """;

  /** Runs a launch on {@code arrays}, which are in the order of their slots and change in place. */
  FaultRecord run(Program program, long[] words, long weight, long[]... arrays) {
    assumeTrue(
        Run.THOROUGH || this == POOR_OPENCL || this == PLAIN_C,
        "It needs ferry.tck.thorough: the kit's lambdas already run this way");
    CKernel printed = CPrinter.print(program, style());
    Launch launch = new Launch(words, weight, 0);
    long[] record = new long[(int) FaultRecord.byteSize(FaultRecord.pagesFor(launch)) / Long.BYTES];
    List<Object> arguments = new ArrayList<>();
    printed.arrays().forEach(array -> arguments.add(arrays[array.index()]));
    if (printed.canFail()) {
      arguments.add(record);
    }
    for (int index = 0; index < printed.scalarCount(); index++) {
      arguments.add(printed.scalar(index, launch));
    }
    if (this == PLAIN_C) {
      try (PlainC compiled = new PlainC(printed.kernel())) {
        compiled.run(0, printed.workItems(launch), arguments);
      }
    } else {
      DeviceInfo device = device();
      assumeTrue(device.supports(printed.needs()), device + " lacks " + printed.needs());
      launch(device, weakened(printed.kernel()), printed.workItems(launch), arguments);
    }
    return new FaultRecord(MemorySegment.ofArray(record));
  }

  Style style() {
    Style own = this == PLAIN_C ? Style.RUNS : Style.of(device());
    return this == POOR_OPENCL && own == Style.RUNS ? Style.ELEMENTS : own;
  }

  private DeviceInfo device() {
    Target target = this == CUDA ? Target.CUDA : Target.OPENCL;
    Run.needs(target);
    return Ferry.select(target.backend() + ":0");
  }

  private Kernel weakened(Kernel kernel) {
    Kernel.Builder copy = Kernel.builder(kernel.name());
    for (Parameter parameter : kernel.parameters()) {
      switch (parameter.role()) {
        case SCALAR -> copy.scalar(parameter.name(), parameter.type());
        case IN -> copy.in(parameter.name(), parameter.type());
        case OUT, IN_OUT -> copy.inOut(parameter.name(), parameter.type());
      }
    }
    return copy.c((this == POOR_OPENCL ? POVERTY : "") + kernel.cBody().orElseThrow()).build();
  }

  private static void launch(DeviceInfo info, Kernel kernel, long items, List<Object> arguments) {
    try (Device device = Ferry.open(info.selector())) {
      Object[] given = arguments.toArray();
      List<Runnable> downloads = new ArrayList<>();
      for (int i = 0; i < given.length; i++) {
        if (given[i] instanceof long[] words) {
          given[i] = upload(device, kernel.parameters().get(i).type(), words, downloads);
        }
      }
      device.defaultStream().launch(kernel, items, given);
      downloads.forEach(Runnable::run);
    }
  }

  private static <T> DeviceArray<T> upload(
      Device device, DataType<T> type, long[] words, List<Runnable> downloads) {
    MemorySegment bytes = MemorySegment.ofArray(words);
    HostArray<T> host = HostArray.of(type, bytes);
    DeviceArray<T> array = device.allocate(type, host.length());
    device.defaultStream().copy(host, array);
    downloads.add(
        () -> {
          device.defaultStream().copy(array, host);
          array.close();
        });
    return array;
  }
}
