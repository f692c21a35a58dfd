package dev.ferry.runtime;

import static dev.ferry.DataType.INT8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferry.Access;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.Loan;
import dev.ferry.Stream;
import dev.ferry.runtime.LateBackend.Talent;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** A new array that is overwritten in large pieces shows zeros wherever it is not (ARRAY-3). */
class PiecewiseZeroingTest {
  private static final long PIECE = 64 << 20;
  private static final long SIZE = PIECE + 4096;

  private final LateBackend backend = new LateBackend(Talent.STRIDED_ON_DEVICE, 1 << 30);

  /** Gives {@code check} an array whose first piece is ones, in a block that was all sevens. */
  private void afterAPiece(Stream stream, Consumer<DeviceArray<Byte>> check) {
    try (DeviceArray<Byte> old = stream.device().allocate(INT8, SIZE)) {
      stream.fill(old, (byte) 7);
      stream.synchronize();
    }
    try (DeviceArray<Byte> array = stream.device().allocate(INT8, SIZE)) {
      assertEquals(1, commandsToFill(stream, array.subBuffer(0, PIECE)));
      check.accept(array);
    }
  }

  private long commandsToFill(Stream stream, DeviceArray<Byte> part) {
    long before = backend.commands;
    stream.fill(part, (byte) 1);
    return backend.commands - before;
  }

  @Test
  void theRestIsZeroedOnlyIfItIsNotOverwrittenNext() {
    try (Device device = backend.open()) {
      Stream stream = device.defaultStream();
      afterAPiece(
          stream,
          array -> {
            assertEquals(1, commandsToFill(stream, array.subBuffer(PIECE, SIZE - PIECE)));
            assertEquals((byte) 1, array.get(SIZE - 1));
          });
      afterAPiece(
          stream,
          array -> {
            assertEquals(2, commandsToFill(stream, array.subBuffer(PIECE + 1, SIZE - PIECE - 1)));
            assertEquals((byte) 1, array.get(PIECE - 1));
            assertEquals((byte) 0, array.get(PIECE));
          });
      afterAPiece(
          stream,
          array -> {
            byte[] edge = array.subBuffer(PIECE - 1, 2).toByteArray();
            assertEquals(1, edge[0]);
            assertEquals(0, edge[1]);
            assertEquals((byte) 0, array.get(SIZE - 1));
          });
      afterAPiece(
          stream,
          array -> {
            long before = backend.commands;
            try (Loan _ = stream.lend(array, Access.READ_ONLY)) {
              assertEquals(1, backend.commands - before, "The rest is zeroed before it is lent");
            }
          });
    }
  }
}
