package dev.ferry.backend.cuda;

import dev.ferry.Kernel;
import dev.ferry.spi.CompiledKernel;
import java.util.List;

/** A user's kernel, loaded on one device. */
record CudaKernel(CudaModule module) implements CompiledKernel {
  static CudaKernel compile(Context context, Kernel kernel) {
    KernelSource source = KernelSource.of(kernel);
    source.dumpIfAsked();
    byte[] image = NvrtcSearch.find(context.gpu()).compile(source, context.gpu().architecture());
    return new CudaKernel(new CudaModule(context, image, List.of(source.entry())));
  }

  long function() {
    return module.function(0);
  }

  @Override
  public void close() {
    module.close();
  }
}
