package dev.ferry.backend.cuda;

import static jcuda.driver.CUmemorytype.CU_MEMORYTYPE_DEVICE;
import static jcuda.driver.CUmemorytype.CU_MEMORYTYPE_HOST;
import static jcuda.driver.CUresult.CUDA_ERROR_INVALID_VALUE;

import dev.ferry.spi.Region;
import jcuda.driver.CUDA_MEMCPY2D;
import jcuda.driver.CUDA_MEMCPY3D;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;

/**
 * The driver's 2-D and 3-D copies, between pinned and device memory. Inside a device they may
 * refuse any pitch that {@code cuMemAllocPitch} did not give, so kernels do that work.
 */
final class PitchedCopies {
  // A copy engine pays for each row. Many short ones cross the bus faster packed.
  private static final long SHORT_ROW_BYTES = 64;
  private static final long MANY_ROWS = 1024;

  private PitchedCopies() {}

  static boolean tryCopy(Context context, CUstream stream, Region source, Region target) {
    long rowBytes = source.runBytes();
    int maxPitch = context.gpu().maxPitch();
    if (!isPitched(source, maxPitch)
        || !isPitched(target, maxPitch)
        || (rowBytes < SHORT_ROW_BYTES && source.byteSize() / rowBytes > MANY_ROWS)) {
      return false;
    }
    int status =
        context.queueStatus(
            () ->
                source.rank() == 1
                    ? JCudaDriver.cuMemcpy2DAsync(plane(source, target), stream)
                    : JCudaDriver.cuMemcpy3DAsync(box(source, target), stream));
    // A driver with a limit that cuda.h does not state has queued nothing.
    if (status == CUDA_ERROR_INVALID_VALUE) {
      return false;
    }
    Status.check(source.rank() == 1 ? "cuMemcpy2DAsync" : "cuMemcpy3DAsync", status);
    return true;
  }

  /** Whether it is rows at a legal pitch, in slices that are a whole number of pitches apart. */
  private static boolean isPitched(Region region, int maxPitch) {
    long pitch = region.byteStride(region.rank() - 1);
    if (region.rank() > 2 || pitch < region.runBytes() || pitch > maxPitch) {
      return false;
    }
    return region.rank() == 1
        || (region.byteStride(0) % pitch == 0 && region.byteStride(0) / pitch >= region.extent(1));
  }

  private static CUDA_MEMCPY2D plane(Region source, Region target) {
    CUDA_MEMCPY2D copy = new CUDA_MEMCPY2D();
    copy.srcMemoryType = type(source);
    copy.srcHost = start(source);
    copy.srcDevice = start(source);
    copy.srcPitch = source.byteStride(0);
    copy.dstMemoryType = type(target);
    copy.dstHost = start(target);
    copy.dstDevice = start(target);
    copy.dstPitch = target.byteStride(0);
    copy.WidthInBytes = source.runBytes();
    copy.Height = source.extent(0);
    return copy;
  }

  private static CUDA_MEMCPY3D box(Region source, Region target) {
    CUDA_MEMCPY3D copy = new CUDA_MEMCPY3D();
    copy.srcMemoryType = type(source);
    copy.srcHost = start(source);
    copy.srcDevice = start(source);
    copy.srcPitch = source.byteStride(1);
    copy.srcHeight = source.byteStride(0) / copy.srcPitch;
    copy.dstMemoryType = type(target);
    copy.dstHost = start(target);
    copy.dstDevice = start(target);
    copy.dstPitch = target.byteStride(1);
    copy.dstHeight = target.byteStride(0) / copy.dstPitch;
    copy.WidthInBytes = source.runBytes();
    copy.Height = source.extent(1);
    copy.Depth = source.extent(0);
    return copy;
  }

  /** The type tells the driver which of a side's two pointers to read. */
  private static int type(Region region) {
    return region.memory() instanceof PinnedMemory ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
  }

  private static CUdeviceptr start(Region region) {
    return Handles.pointer(CudaMemory.address(region));
  }
}
