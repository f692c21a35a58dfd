package dev.ferry.backend.opencl;

import dev.ferry.Kernel;
import dev.ferry.backend.opencl.checked.Commands;
import dev.ferry.spi.CompiledKernel;
import dev.ferry.spi.KernelArgument;
import java.util.List;

/** An application's kernel, compiled for one device. */
final class UserKernel implements CompiledKernel {
  private static final int GROUP_SIZE = 256;

  private final DeviceKernel compiled;

  UserKernel(Compiler compiler, Kernel kernel) {
    String source = KernelSource.of(kernel);
    try {
      compiled =
          compiler.compile(
              source, DeviceKernel.FIRST_ARGUMENT + 2 * kernel.parameters().size(), GROUP_SIZE);
    } catch (IllegalArgumentException log) {
      throw new IllegalArgumentException(
          KernelSource.inBodyLines(String.valueOf(log.getMessage()), source));
    }
  }

  void launch(Commands commands, long workItems, List<KernelArgument> arguments) {
    compiled.launch(
        commands,
        workItems,
        slots -> {
          int index = DeviceKernel.FIRST_ARGUMENT;
          for (KernelArgument argument : arguments) {
            switch (argument) {
              case KernelArgument.Scalar scalar ->
                  slots.setBytes(commands, index++, scalar.bytes());
              case KernelArgument.Array array -> {
                OpenClMemory memory = (OpenClMemory) array.memory();
                slots.setBuffer(commands, index++, memory.whole());
                slots.setNumber(commands, index++, memory.base() + array.byteOffset());
              }
            }
          }
        });
  }

  @Override
  public void close() {
    compiled.close();
  }
}
