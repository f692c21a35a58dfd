package dev.ferry.backend.cuda;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.primitives.Bytes;
import dev.ferry.Kernel;
import dev.ferry.spi.CompiledKernel;
import java.util.List;

/** A user's kernel, loaded on one device. */
record CudaKernel(CudaModule module) implements CompiledKernel {
  /** What a call of {@code printf} links to, in a cubin and in PTX. */
  private static final byte[] PRINTF_SYMBOL = "vprintf".getBytes(US_ASCII);

  static CudaKernel compile(Context context, Kernel kernel) {
    KernelSource source = KernelSource.of(kernel);
    source.dumpIfAsked();
    byte[] image = NvrtcSearch.find(context.gpu()).compile(source, context.gpu().architecture());
    if (Bytes.indexOf(image, PRINTF_SYMBOL) >= 0) {
      context.expectOutput();
    }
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
