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
    if (!canFill(target, pattern)) {
      return false;
    }
    int period = period(pattern);
    CUdeviceptr start = Handles.pointer(CudaMemory.address(target));
    long count = target.runBytes() / period;
    int value = value(pattern);
    context.queue(
        "cuMemsetAsync",
        () ->
            switch (period) {
              case 1 -> JCudaDriver.cuMemsetD8Async(start, (byte) value, count, stream);
              case 2 -> JCudaDriver.cuMemsetD16Async(start, (short) value, count, stream);
              default -> JCudaDriver.cuMemsetD32Async(start, value, count, stream);
            });
    return true;
  }

  static boolean canFill(Region target, byte[] pattern) {
    return target.rank() == 0 && period(pattern) <= Integer.BYTES;
  }

  /** Returns one period of a pattern that {@link #canFill} takes, as an unsigned number. */
  static int value(byte[] pattern) {
    ByteBuffer bytes = ByteBuffer.wrap(pattern).order(ByteOrder.nativeOrder());
    return switch (period(pattern)) {
      case 1 -> Byte.toUnsignedInt(bytes.get());
      case 2 -> Short.toUnsignedInt(bytes.getShort());
      default -> bytes.getInt();
    };
  }

  /** Returns the fewest bytes after which a pattern repeats. */
  static int period(byte[] pattern) {
    int period = pattern.length;
    while (period > 1 && Arrays.equals(pattern, 0, period / 2, pattern, period / 2, period)) {
      period /= 2;
    }
    return period;
  }
}
