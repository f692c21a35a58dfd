package dev.ferry.examples.docs;

import static dev.ferry.DataType.FLOAT32;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.Capability;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.Ferry;
import dev.ferry.HostArray;
import dev.ferry.Stream;
import dev.ferry.examples.Backends;
import java.lang.foreign.MemorySegment;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.Float4Vector;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** The manual's recipe for an Arrow vector, on real Arrow. */
class ArrowRecipeTest {
  @SuppressWarnings("restricted")
  static void square(Stream stream, Float4Vector vector) {
    long n = vector.getValueCount();
    MemorySegment values =
        MemorySegment.ofAddress(vector.getDataBufferAddress()).reinterpret(n * Float.BYTES);
    HostArray<Float> column = HostArray.of(FLOAT32, values);
    try (DeviceArray<Float> x = stream.copyOf(column)) {
      stream.forEach(n, i -> x.set(i, x.get(i) * x.get(i)));
      stream.copy(x, column);
    }
  }

  @ParameterizedTest
  @FieldSource(Backends.ALL)
  void theVectorHoldsTheResultAndKeepsItsNulls(String backend) {
    Backends.first(backend, Capability.KERNELS);
    try (Device device = Ferry.open(backend + ":0");
        BufferAllocator allocator = new RootAllocator();
        Float4Vector vector = new Float4Vector("x", allocator)) {
      square(device.defaultStream(), vector);
      vector.setSafe(0, 1.5f);
      vector.setSafe(2, -3f);
      vector.setValueCount(3);

      square(device.defaultStream(), vector);

      assertEquals(2.25f, vector.get(0));
      assertTrue(vector.isNull(1));
      assertEquals(9f, vector.get(2));
    }
  }
}
