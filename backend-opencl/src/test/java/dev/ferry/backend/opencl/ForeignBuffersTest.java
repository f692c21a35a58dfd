package dev.ferry.backend.opencl;

import static dev.ferry.DataType.INT32;
import static dev.ferry.Layout.ROW_MAJOR;
import static dev.ferry.tck.rig.Expectations.refuses;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.Access;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.Ferry;
import dev.ferry.Loan;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jocl.CL;
import org.jocl.cl_buffer_region;
import org.jocl.cl_context;
import org.jocl.cl_mem;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Buffers that an application made with JOCL, as adopted arrays. */
class ForeignBuffersTest {
  private final Deque<cl_mem> buffers = new ArrayDeque<>();
  private Device device;

  @BeforeEach
  void open() {
    Installed.hardware();
    device = Ferry.open("opencl:0");
  }

  @AfterEach
  void close() {
    if (device != null) {
      device.close();
      buffers.forEach(CL::clReleaseMemObject);
    }
  }

  private cl_mem buffer(Device owner, long flags) {
    owner
        .defaultStream()
        .interop(
            List.of(),
            List.of(),
            scope ->
                buffers.push(
                    CL.clCreateBuffer(scope.context(cl_context.class), flags, 8192, null, null)));
    return buffers.getFirst();
  }

  private DeviceArray<Integer> adopt(Object handle, long length) {
    return device.adopt(handle, () -> {}, INT32, ROW_MAJOR, length);
  }

  @Test
  void aBufferThatCannotServeIsRefused() {
    Class<IllegalArgumentException> bad = IllegalArgumentException.class;
    refuses(bad, () -> adopt(buffer(device, CL.CL_MEM_READ_WRITE), 2049), 8192, 8196);
    refuses(bad, () -> adopt(buffer(device, CL.CL_MEM_READ_ONLY), 1), "flags");
    refuses(bad, () -> adopt(new cl_mem(), 1), "no cl_mem");
    try (Device other = Ferry.open("opencl:0")) {
      refuses(bad, () -> adopt(buffer(other, CL.CL_MEM_READ_WRITE), 1), "another context");
    }
    assertTrue(device.failure().isEmpty());
  }

  @Test
  void aSubBufferIsKnownAsAPartOfItsParent() {
    cl_mem parent = buffer(device, CL.CL_MEM_READ_WRITE);
    cl_buffer_region half = new cl_buffer_region(4096, 4096);
    cl_mem part = CL.clCreateSubBuffer(parent, 0L, CL.CL_BUFFER_CREATE_TYPE_REGION, half, null);
    buffers.push(part);
    try (DeviceArray<Integer> upper = adopt(part, 1024);
        DeviceArray<Integer> lower = adopt(parent, 1024)) {
      device.defaultStream().fill(lower, 1);
      device.defaultStream().fill(upper, 2);
      try (Loan loan = device.defaultStream().lend(upper, Access.READ_ONLY)) {
        assertEquals(part, loan.memory(upper, cl_mem.class));
      }
      lower.close();
      device.synchronize();
      refuses(IllegalStateException.class, () -> adopt(parent, 1025));
    }
    device.synchronize();
    try (DeviceArray<Integer> whole = adopt(parent.getNativePointer(), 2048)) {
      assertArrayEquals(new int[] {1, 2}, whole.subBuffer(1023, 2).toIntArray());
    }
  }
}
