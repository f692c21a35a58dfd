package dev.ferry.backend.opencl;

import dev.ferry.Kernel;
import dev.ferry.backend.opencl.checked.QueueCalls;
import dev.ferry.spi.CompiledKernel;
import dev.ferry.spi.KernelArgument;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** An application's kernel, compiled for one device. */
final class UserKernel implements CompiledKernel {
  private static final int GROUP_SIZE = 256;

  private final Packing packing;
  private final DeviceKernel compiled;

  UserKernel(Compiler compiler, Kernel kernel) {
    packing = new Packing(kernel);
    String source = KernelSource.of(kernel);
    try {
      compiled =
          compiler.compile(source, packing.vectors() + kernel.parameters().size(), GROUP_SIZE);
    } catch (IllegalArgumentException log) {
      throw new IllegalArgumentException(
          KernelSource.inBodyLines(String.valueOf(log.getMessage()), source));
    }
  }

  void launch(InOrderQueue queue, long workItems, List<KernelArgument> arguments) {
    QueueCalls calls = queue.calls();
    compiled.launch(
        queue,
        workItems,
        (slots, first) -> {
          MemorySegment words = MemorySegment.ofArray(packing.pack(first, workItems, arguments));
          int index = 0;
          for (long at = 0; at < words.byteSize(); at += Packing.VECTOR_BYTES) {
            slots.setBytes(calls, index++, words.asSlice(at, Packing.VECTOR_BYTES));
          }
          for (KernelArgument argument : arguments) {
            if (argument instanceof KernelArgument.Array array) {
              slots.setBuffer(calls, index++, ((OpenClMemory) array.memory()).whole());
            }
          }
        });
  }

  @Override
  public void close() {
    compiled.close();
  }
}
