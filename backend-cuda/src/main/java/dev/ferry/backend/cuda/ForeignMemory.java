package dev.ferry.backend.cuda;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static jcuda.driver.CUmemorytype.CU_MEMORYTYPE_DEVICE;
import static jcuda.driver.CUmemorytype.CU_MEMORYTYPE_HOST;
import static jcuda.driver.CUresult.CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED;
import static jcuda.driver.CUresult.CUDA_ERROR_INVALID_VALUE;
import static jcuda.driver.CUresult.CUDA_ERROR_NOT_PERMITTED;
import static jcuda.driver.CUresult.CUDA_ERROR_NOT_SUPPORTED;
import static jcuda.driver.CUresult.CUDA_ERROR_OPERATING_SYSTEM;
import static jcuda.driver.CUresult.CUDA_ERROR_OUT_OF_MEMORY;
import static jcuda.driver.CUresult.CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED;
import static jcuda.driver.CUresult.CUDA_ERROR_PEER_ACCESS_UNSUPPORTED;
import static jcuda.driver.CUresult.CUDA_ERROR_TOO_MANY_PEERS;

import dev.ferry.spi.Memory;
import dev.ferry.spi.Region;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import java.util.Set;
import jcuda.driver.CUdeviceptr;

/** Lets one context use memory that it did not allocate: a library's, the caller's or a peer's. */
final class ForeignMemory {
  private static final int REGISTER_PORTABLE = 0x01;
  private static final int REGISTER_READ_ONLY = 0x08;

  private static final Set<Integer> CANNOT_PIN =
      Set.of(
          CUDA_ERROR_INVALID_VALUE,
          CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED,
          CUDA_ERROR_OPERATING_SYSTEM,
          CUDA_ERROR_NOT_PERMITTED,
          CUDA_ERROR_NOT_SUPPORTED);

  private static final Set<Integer> NO_PEER =
      Set.of(
          CUDA_ERROR_PEER_ACCESS_UNSUPPORTED, CUDA_ERROR_TOO_MANY_PEERS, CUDA_ERROR_OUT_OF_MEMORY);

  private ForeignMemory() {}

  static Region adopt(Context context, Object handle, long byteOffset, long byteSize) {
    long address =
        switch (handle) {
          case Long raw -> raw;
          case CUdeviceptr pointer -> Handles.address(pointer);
          case MemorySegment pointer -> pointer.address();
          default ->
              throw new IllegalArgumentException(
                  "the handle is a %s, not a CUdeviceptr, a MemorySegment or a Long"
                      .formatted(handle.getClass().getName()));
        };
    check(context, address, byteOffset + byteSize);
    long skew = (address + byteOffset) & 15;
    Memory memory = DeviceMemory.foreign(context, address + byteOffset - skew);
    return new Region(memory, skew, byteSize, new long[0], new long[0]);
  }

  private static void check(Context context, long address, long neededBytes) {
    PointerFacts facts = PointerFacts.of(context, address);
    String fault;
    if (facts.memoryType() == CU_MEMORYTYPE_HOST) {
      fault = "is pinned host memory. Wrap it with HostArray.of, and use pin";
    } else if (facts.memoryType() != CU_MEMORYTYPE_DEVICE) {
      fault = "is not device memory";
    } else if (facts.ordinal() != context.gpu().index()) {
      fault = "is on cuda:" + facts.ordinal();
    } else if (facts.context() != 0 && facts.context() != context.handle()) {
      fault = "is not in the device's primary context";
    } else if (facts.bytesLeft() < neededBytes) {
      fault =
          "has %s bytes of its allocation left, and the array needs %s"
              .formatted(facts.bytesLeft(), neededBytes);
    } else {
      return;
    }
    throw new IllegalArgumentException("address 0x%x %s".formatted(address, fault));
  }

  /** Memory that another library has pinned is used as it is, and stays pinned. */
  static Memory pin(Context context, MemorySegment bytes) {
    long address = bytes.address();
    PointerFacts facts = PointerFacts.of(context, address);
    if (facts.memoryType() == CU_MEMORYTYPE_HOST && facts.bytesLeft() >= bytes.byteSize()) {
      return new PinnedMemory(bytes, () -> {});
    }
    int flags = REGISTER_PORTABLE | (bytes.isReadOnly() ? REGISTER_READ_ONLY : 0);
    int status =
        context.status(() -> ForeignDowncalls.cuMemHostRegister(address, bytes.byteSize(), flags));
    if (CANNOT_PIN.contains(status)) {
      throw new IllegalArgumentException(Status.describe("cuMemHostRegister", status));
    }
    Status.checkCreated("cuMemHostRegister", status);
    return new PinnedMemory(
        bytes,
        () ->
            context.release(
                "cuMemHostUnregister", () -> ForeignDowncalls.cuMemHostUnregister(address)));
  }

  static Optional<Memory> tryReach(Context context, Memory other) {
    if (other instanceof PinnedMemory pinned) {
      return pinned.segment().map(bytes -> new PinnedMemory(bytes, () -> {}));
    }
    return other instanceof DeviceMemory remote && reaches(context, remote.context())
        ? Optional.of(DeviceMemory.foreign(remote.context(), remote.address))
        : Optional.empty();
  }

  /**
   * Access belongs to the primary contexts, which other code shares. So it is asked for each time,
   * in case that code has turned it off, and is never turned off here.
   */
  private static boolean reaches(Context context, Context peer) {
    if (context.handle() == peer.handle()) {
      return true;
    }
    if (!canAccess(context.gpu(), peer.gpu())) {
      return false;
    }
    int status = context.status(() -> ForeignDowncalls.cuCtxEnablePeerAccess(peer.handle()));
    if (NO_PEER.contains(status)) {
      return false;
    }
    if (status != CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED) {
      Status.check("cuCtxEnablePeerAccess", status);
    }
    return true;
  }

  private static boolean canAccess(Gpu gpu, Gpu peer) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment result = arena.allocate(JAVA_INT);
      int own = (int) Handles.raw(gpu.device());
      int other = (int) Handles.raw(peer.device());
      Status.check(
          "cuDeviceCanAccessPeer",
          () -> ForeignDowncalls.cuDeviceCanAccessPeer(result, own, other));
      return result.get(JAVA_INT, 0) != 0;
    }
  }
}
