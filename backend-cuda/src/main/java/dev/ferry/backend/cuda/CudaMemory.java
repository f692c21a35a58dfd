package dev.ferry.backend.cuda;

import dev.ferry.spi.Memory;
import dev.ferry.spi.Region;

/** An allocation in the one address space that CUDA gives the host and its devices. */
abstract sealed class CudaMemory implements Memory permits DeviceMemory, PinnedMemory {
  final long address;

  CudaMemory(long address) {
    this.address = address;
  }

  static long address(Memory memory, long byteOffset) {
    return ((CudaMemory) memory).address + byteOffset;
  }

  static long address(Region region) {
    return address(region.memory(), region.byteOffset());
  }
}
