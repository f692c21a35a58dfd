package dev.ferry.backend.cuda;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static jcuda.driver.CUpointer_attribute.CU_POINTER_ATTRIBUTE_CONTEXT;
import static jcuda.driver.CUpointer_attribute.CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL;
import static jcuda.driver.CUpointer_attribute.CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
import static jcuda.driver.CUpointer_attribute.CU_POINTER_ATTRIBUTE_RANGE_SIZE;
import static jcuda.driver.CUpointer_attribute.CU_POINTER_ATTRIBUTE_RANGE_START_ADDR;
import static jcuda.driver.CUresult.CUDA_ERROR_INVALID_VALUE;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/**
 * What the driver knows of an address.
 *
 * @param memoryType a {@code CUmemorytype}, or 0 if the driver does not know the address
 * @param context the context that has the memory, or 0 if it is a whole device's, as a pool's is
 * @param bytesLeft the distance to the end of its allocation
 */
record PointerFacts(int memoryType, int ordinal, long context, long bytesLeft) {
  private static final int[] ATTRIBUTES = {
    CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
    CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
    CU_POINTER_ATTRIBUTE_CONTEXT,
    CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
    CU_POINTER_ATTRIBUTE_RANGE_SIZE
  };

  static PointerFacts of(Context context, long address) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment names = arena.allocateFrom(JAVA_INT, ATTRIBUTES);
      MemorySegment values = arena.allocate(JAVA_LONG, ATTRIBUTES.length);
      MemorySegment places = arena.allocate(ADDRESS, ATTRIBUTES.length);
      for (long k = 0; k < ATTRIBUTES.length; k++) {
        places.setAtIndex(ADDRESS, k, values.asSlice(k * Long.BYTES));
      }
      int status =
          context.status(
              () ->
                  ForeignDowncalls.cuPointerGetAttributes(
                      ATTRIBUTES.length, names, places, address));
      if (status == CUDA_ERROR_INVALID_VALUE) {
        return new PointerFacts(0, 0, 0, 0);
      }
      Status.check("cuPointerGetAttributes", status);
      return new PointerFacts(
          values.get(JAVA_INT, 0),
          values.get(JAVA_INT, Long.BYTES),
          values.getAtIndex(JAVA_LONG, 2),
          values.getAtIndex(JAVA_LONG, 3) + values.getAtIndex(JAVA_LONG, 4) - address);
    }
  }
}
