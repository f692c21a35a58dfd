package dev.ferry.runtime.lambda;

import com.google.common.collect.MapMaker;
import dev.ferry.Capability;
import dev.ferry.DeviceInfo;
import dev.ferry.compiler.c.CKernel;
import dev.ferry.compiler.c.CPrinter;
import dev.ferry.compiler.c.Style;
import dev.ferry.compiler.fold.Processor;
import dev.ferry.compiler.ir.Program;
import dev.ferry.runtime.device.DeviceState;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;

/** Runs programs on a driver that compiles C, each as an ordinary kernel. */
final class CompiledTarget implements Target {
  /** Devices of one style share what is printed. */
  private static final Map<Program, Map<Style, CKernel>> PRINTED =
      new MapMaker().weakKeys().makeMap();

  private final DeviceState device;
  private final BiConsumer<Program, String> dump;
  private final Style style;
  private final Ledgers ledgers;
  private final Map<Program, Executable> loaded = new MapMaker().weakKeys().makeMap();

  CompiledTarget(DeviceState device) {
    this(device, (_, _) -> {});
  }

  /** Gives {@code dump} each program and its C body, before the driver compiles it. */
  CompiledTarget(DeviceState device, BiConsumer<Program, String> dump) {
    this.device = device;
    this.dump = dump;
    style = Style.of(device.info());
    ledgers = new Ledgers(device.allocator());
  }

  /** Returns what runs the folds of a device that compiles C. */
  static Processor processorOf(DeviceInfo device) {
    // Ferry's own CUDA backend gives each aligned group of 32 items to one warp.
    if (device.backend().equals("cuda")) {
      return Processor.WARPS;
    }
    return Style.of(device) == Style.RUNS ? Processor.CPU_DRIVER : Processor.GPU;
  }

  @Override
  public Executable load(Program program) {
    Executable executable = loaded.get(program);
    if (executable == null) {
      executable = compile(program);
      loaded.put(program, executable);
    }
    return executable;
  }

  private Executable compile(Program program) {
    device.require(Capability.KERNELS);
    CKernel printed =
        PRINTED
            .computeIfAbsent(program, _ -> new ConcurrentHashMap<>())
            .computeIfAbsent(style, _ -> CPrinter.print(program, style));
    device.require(printed.needs());
    dump.accept(program, printed.kernel().cBody().orElseThrow());
    return new CompiledProgram(device, printed, ledgers);
  }
}
