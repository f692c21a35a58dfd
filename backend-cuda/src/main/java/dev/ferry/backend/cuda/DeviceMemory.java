package dev.ferry.backend.cuda;

import dev.ferry.spi.Location;
import java.util.List;
import java.util.Optional;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.JCudaDriver;

/** Memory on the GPU, which the host cannot touch. */
final class DeviceMemory extends CudaMemory {
  private final Context context;
  private final Runnable release;

  private DeviceMemory(Context context, long address, Runnable release) {
    super(address);
    this.context = context;
    this.release = release;
  }

  static DeviceMemory allocate(Context context, long byteSize) {
    CUdeviceptr pointer = new CUdeviceptr();
    context.create("cuMemAlloc", () -> JCudaDriver.cuMemAlloc(pointer, byteSize));
    return new DeviceMemory(
        context,
        Handles.raw(pointer),
        () -> context.release("cuMemFree", () -> JCudaDriver.cuMemFree(pointer)));
  }

  /** Returns memory on the GPU of {@code context} that closing leaves alone. */
  static DeviceMemory foreign(Context context, long address) {
    return new DeviceMemory(context, address, () -> {});
  }

  Context context() {
    return context;
  }

  /** JCuda's pointers can be overwritten, so each caller gets its own. */
  @Override
  public List<Object> nativeHandles() {
    return List.of(address, Handles.pointer(address));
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
