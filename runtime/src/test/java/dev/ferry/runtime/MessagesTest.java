package dev.ferry.runtime;

import static dev.ferry.DataType.BFLOAT16;
import static dev.ferry.DataType.COMPLEX128;
import static dev.ferry.DataType.COMPLEX64;
import static dev.ferry.DataType.FLOAT16;
import static dev.ferry.DataType.FLOAT32;
import static dev.ferry.DataType.INT32;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.ComplexDouble;
import dev.ferry.DataType;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceException;
import dev.ferry.Event;
import dev.ferry.Kernel;
import dev.ferry.Stream;
import dev.ferry.runtime.LateBackend.Talent;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Errors that must point the right way. */
class MessagesTest {
  @AutoClose private final Device device = new LateBackend(Talent.STRIDED_ANYWHERE, 1 << 20).open();

  private String adviceFor(DataType<?> type, Object value) {
    Kernel kernel = Kernel.builder("k").scalar("a", type).c("").build();
    return String.valueOf(
        assertThrows(
                IllegalArgumentException.class,
                () -> device.defaultStream().launch(kernel, 1, value))
            .getMessage());
  }

  @Test
  void aCastIsAdvisedOnlyWhereItGivesTheRightValue() {
    assertTrue(adviceFor(FLOAT32, 0.1).endsWith("Cast it"));
    assertTrue(adviceFor(FLOAT16, 1.5f).endsWith("Float.floatToFloat16((float) value)"));
    assertTrue(adviceFor(BFLOAT16, 2).endsWith("floatToRawIntBits((float) value) >>> 16)"));
    assertTrue(adviceFor(COMPLEX64, 1.5f).endsWith("new ComplexFloat((float) value, 0)"));
    assertTrue(adviceFor(COMPLEX128, 1.5).endsWith("new ComplexDouble(value, 0)"));
    assertTrue(adviceFor(COMPLEX64, new ComplexDouble(1, 2)).endsWith("(float) value.im())"));
  }

  @Test
  void anotherDevicesFailureSaysWhoseItIs() {
    LateBackend backend = new LateBackend(Talent.STRIDED_ANYWHERE, 1 << 20).withClock();
    Stream stream = device.defaultStream();
    try (Device other = backend.open();
        DeviceArray<Integer> theirs = other.allocate(INT32, 4);
        DeviceArray<Integer> ours = device.allocate(INT32, 4)) {
      other.defaultStream().fill(theirs, 1);
      Event event = other.defaultStream().record();
      backend.fail();
      for (Runnable call :
          List.<Runnable>of(
              () -> stream.copy(theirs, ours),
              () -> stream.copy(ours, theirs),
              () -> stream.fill(theirs, 2),
              () -> device.copyOf(theirs),
              () -> stream.waitFor(event))) {
        DeviceException e = assertThrows(DeviceException.class, call::run);
        assertEquals(Optional.of(other), e.device());
        assertSame(other.failure().orElseThrow(), e.getCause());
        assertTrue(String.valueOf(e.getMessage()).contains("not this one"), e.getMessage());
      }
      DeviceException own = assertThrows(DeviceException.class, other::synchronize);
      assertEquals(Optional.of(other), own.device());
      assertFalse(String.valueOf(own.getMessage()).contains("not this one"));
      stream.fill(ours, 3);
      stream.synchronize();
    }
  }
}
