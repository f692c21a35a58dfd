package dev.ferry.tck.toy;

import dev.ferry.DataType;
import dev.ferry.Kernel;
import dev.ferry.spi.CompiledKernel;
import dev.ferry.spi.KernelArgument;
import java.lang.foreign.MemorySegment;
import java.util.List;

/**
 * A kernel whose Java body stands for compiled code.
 *
 * @param source what was compiled
 * @param body what runs
 */
public record ToyKernel(Kernel source, Kernel.JavaBody body) implements CompiledKernel {
  public void run(long workItems, List<KernelArgument> arguments) {
    List<String> names = source.parameters().stream().map(Kernel.Parameter::name).toList();
    Kernel.Arguments bound =
        new Kernel.Arguments() {
          @Override
          public <T> T scalar(String name, DataType<T> type) {
            return type.read(
                ((KernelArgument.Scalar) arguments.get(names.indexOf(name))).bytes(), 0);
          }

          @Override
          public MemorySegment segment(String name) {
            KernelArgument.Array array = (KernelArgument.Array) arguments.get(names.indexOf(name));
            return ToyMemory.bytesOf(array.memory()).asSlice(array.byteOffset());
          }
        };
    body.run(bound, 0, workItems);
  }

  @Override
  public void close() {}
}
