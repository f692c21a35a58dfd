package dev.ferry.backend.cuda;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static jcuda.driver.CUresult.CUDA_ERROR_INVALID_VALUE;
import static jcuda.driver.CUresult.CUDA_ERROR_OPERATING_SYSTEM;
import static jcuda.driver.JCudaDriver.CU_MEMHOSTALLOC_PORTABLE;

import dev.ferry.DeviceOutOfMemoryException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;

/** Page-locked host memory, of any size, that every context in the process sees as such. */
final class PinnedMemory extends CudaMemory {
  private final Optional<MemorySegment> segment;
  private final Runnable release;

  PinnedMemory(MemorySegment bytes, Runnable release) {
    super(bytes.address());
    this.release = release;
    segment = Optional.of(bytes);
  }

  static PinnedMemory allocate(Context context, long byteSize) {
    long address = hostAlloc(context, byteSize);
    return new PinnedMemory(
        MemorySegment.ofAddress(address).reinterpret(byteSize),
        () -> context.release("cuMemFreeHost", () -> Downcalls.cuMemFreeHost(address)));
  }

  private static long hostAlloc(Context context, long byteSize) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment result = arena.allocate(JAVA_LONG);
      int status =
          context.status(
              () -> Downcalls.cuMemHostAlloc(result, byteSize, CU_MEMHOSTALLOC_PORTABLE));
      // The arguments are valid, so these two mean that the system will not lock that much.
      if (status == CUDA_ERROR_INVALID_VALUE || status == CUDA_ERROR_OPERATING_SYSTEM) {
        throw new DeviceOutOfMemoryException(Status.describe("cuMemHostAlloc", status));
      }
      Status.checkCreated("cuMemHostAlloc", status);
      return result.get(JAVA_LONG, 0);
    }
  }

  @Override
  public Optional<MemorySegment> segment() {
    return segment;
  }

  /** A {@code CUdeviceptr} is also JCuda's {@code Pointer}, and this address is valid as both. */
  @Override
  public List<Object> nativeHandles() {
    return List.of(address, Handles.pointer(address));
  }

  @Override
  public void close() {
    release.run();
  }
}
