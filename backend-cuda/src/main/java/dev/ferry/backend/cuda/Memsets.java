package dev.ferry.backend.cuda;

import dev.ferry.spi.Region;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;

/** The driver's own fills: one run, whose pattern repeats within 32 bits, as zero always does. */
final class Memsets {
  private Memsets() {}

  static boolean tryFill(Context context, CUstream stream, Region target, byte[] pattern) {
    int period = period(pattern);
    if (target.rank() > 0 || period > Integer.BYTES) {
      return false;
    }
    CUdeviceptr start = Handles.pointer(CudaMemory.address(target));
    long count = target.runBytes() / period;
    ByteBuffer value = ByteBuffer.wrap(pattern).order(ByteOrder.nativeOrder());
    context.queue(
        "cuMemsetAsync",
        () ->
            switch (period) {
              case 1 -> JCudaDriver.cuMemsetD8Async(start, value.get(), count, stream);
              case 2 -> JCudaDriver.cuMemsetD16Async(start, value.getShort(), count, stream);
              default -> JCudaDriver.cuMemsetD32Async(start, value.getInt(), count, stream);
            });
    return true;
  }

  private static int period(byte[] pattern) {
    int period = pattern.length;
    while (period > 1 && Arrays.equals(pattern, 0, period / 2, pattern, period / 2, period)) {
      period /= 2;
    }
    return period;
  }
}
