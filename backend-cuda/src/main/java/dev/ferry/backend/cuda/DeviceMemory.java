package dev.ferry.backend.cuda;

import dev.ferry.spi.Location;
import java.util.List;
import java.util.Optional;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.JCudaDriver;

/** Memory on the GPU, which the host cannot touch. */
final class DeviceMemory extends CudaMemory {
  private final Context context;
  private final CUdeviceptr pointer;
  private final Runnable release;

  private DeviceMemory(Context context, CUdeviceptr pointer, Runnable release) {
    super(Handles.address(pointer));
    this.pointer = pointer;
    this.context = context;
    this.release = release;
  }

  static DeviceMemory allocate(Context context, long byteSize) {
    CUdeviceptr pointer = new CUdeviceptr();
    context.create("cuMemAlloc", () -> JCudaDriver.cuMemAlloc(pointer, byteSize));
    return new DeviceMemory(
        context, pointer, () -> context.release("cuMemFree", () -> JCudaDriver.cuMemFree(pointer)));
  }

  /** Returns memory on the GPU of {@code context} that closing leaves alone. */
  static DeviceMemory foreign(Context context, long address) {
    return new DeviceMemory(context, Handles.pointer(address), () -> {});
  }

  Context context() {
    return context;
  }

  /** JCuda's pointers can be overwritten, so each caller gets its own. */
  @Override
  public List<Object> nativeHandles() {
    return List.of(address, pointer.withByteOffset(0));
  }

  @Override
  public Optional<Location> location() {
    return Optional.of(Location.ofAddress(address));
  }

  @Override
  public void close() {
    release.run();
  }
}
