package dev.ferry.runtime;

import static dev.ferry.Access.READ_ONLY;
import static dev.ferry.Access.READ_WRITE;
import static dev.ferry.DataType.INT8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.Loan;
import dev.ferry.Stream;
import dev.ferry.runtime.LateBackend.Talent;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Lending the same bytes again takes a short cut, which keeps LOAN-1 and LOAN-2. */
class RenewedLoanTest {
  private final LateBackend backend = new LateBackend(Talent.STRIDED_ON_DEVICE, 1 << 20);
  private final Device device = backend.open();
  private final Stream stream = device.defaultStream();
  private final DeviceArray<Byte> array = device.allocate(INT8, 8);

  @AfterEach
  void close() {
    array.close();
    device.close();
  }

  @Test
  void anEarlierLoanNeitherEndsNorJoinsTheNext() {
    Loan first = stream.lend(array, READ_WRITE);
    first.close();
    try (Loan _ = stream.lend(array, READ_WRITE)) {
      first.close();
      assertThrows(IllegalStateException.class, first::segment);
      assertThrows(IllegalStateException.class, () -> stream.fill(array, (byte) 1));
      assertThrows(IllegalStateException.class, () -> stream.lend(array, READ_WRITE));
    }
    stream.fill(array, (byte) 1);
  }

  @Test
  void workOrAnotherLoanBetweenTwoIsSeen() {
    stream.lend(array, READ_WRITE).close();
    stream.fill(array, (byte) 1);
    stream.lend(array, READ_WRITE).close();
    assertEquals(backend.commands, backend.finished);
    try (Loan _ = stream.lend(array.subBuffer(0, 1), READ_ONLY)) {
      assertThrows(IllegalStateException.class, () -> stream.lend(array, READ_WRITE));
    }
  }

  @Test
  void aClosedArrayIsNotLentAgain() {
    stream.lend(array, READ_WRITE).close();
    array.close();
    assertThrows(IllegalStateException.class, () -> stream.lend(array, READ_WRITE));
  }
}
