package dev.ferry.tck.rules;

import static dev.ferry.Access.READ_ONLY;
import static dev.ferry.Access.READ_WRITE;
import static dev.ferry.Access.WRITE_ONLY;
import static dev.ferry.Capability.INTEROP;
import static dev.ferry.DataType.INT32;
import static dev.ferry.DataType.INT64;
import static dev.ferry.DataType.INT8;
import static dev.ferry.tck.rig.Expectations.refuses;
import static dev.ferry.tck.rig.Kind.DEVICE;
import static dev.ferry.tck.rig.Kind.PINNED;
import static dev.ferry.tck.rules.Steps.hold;
import static dev.ferry.tck.rules.Steps.recycled;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.Access;
import dev.ferry.DeviceArray;
import dev.ferry.HostArray;
import dev.ferry.Loan;
import dev.ferry.NdArray;
import dev.ferry.Stream;
import dev.ferry.tck.rig.Difference;
import dev.ferry.tck.rig.Rig;
import dev.ferry.tck.rig.Shadowed;
import java.io.StringReader;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.function.Executable;

/** Arrays in another library's hands. */
final class LoanRules {
  /** Reads lent bytes as a library would: through the loan's handles alone. */
  private static byte[] read(Rig rig, Loan loan, NdArray<?> array) {
    long handle = loan.memory(array, Long.class);
    return rig.probe().readNatively(handle, loan.byteOffset(array), (int) array.byteSize());
  }

  @Rule(value = "LOAN-1", needs = INTEROP)
  void loanWaitsForTheWorkOnItsArrayAlone(Rig rig) {
    Shadowed<Byte> array = rig.noise(DEVICE, INT8, 300);
    Shadowed<Byte> source = rig.noise(PINNED, INT8, 300);
    Shadowed<Byte> unrelated = rig.noise(DEVICE, INT8, 300);
    rig.probe().delay(rig.device().uploadStream());
    rig.copy(rig.device().uploadStream(), source, array);
    DeviceArray<Byte> part = array.onDevice().subBuffer(7, 200);
    byte[] expected = source.array().subBuffer(7, 200).toByteArray();
    try (Loan loan = rig.stream().lend(part, READ_ONLY)) {
      Difference.assertNone("the lent bytes", INT8, expected, read(rig, loan, part));
      loan.segment().ifPresent(bytes -> assertArrayEquals(expected, bytes.toArray(JAVA_BYTE)));
      loan.segment().ifPresent(bytes -> assertTrue(bytes.isReadOnly(), "A read-only segment"));
      assertTrue(loan.segment().isPresent() || !rig.probe().runsOnHost(), "A host's segment");
    }
    rig.copy(hold(rig, rig.stream()), array, unrelated);
    rig.stream().lend(part, READ_ONLY).close();
    rig.probe().release();
    rig.assertMatchesShadow();
  }

  @Rule(value = "LOAN-1", needs = INTEROP)
  void newArrayIsLentAsZeros(Rig rig) {
    DeviceArray<Integer> array = recycled(rig, DEVICE).onDevice();
    try (Loan loan = rig.stream().lend(array, READ_WRITE)) {
      Difference.assertNone("a new array", INT32, new byte[4 * 301], read(rig, loan, array));
    }
  }

  @Rule(value = "LOAN-1", needs = INTEROP)
  void workOnTheLoansStreamEndsBeforeTheLoan(Rig rig) {
    Shadowed<Long> source = rig.noise(DEVICE, INT64, 40);
    Shadowed<Long> target = rig.noise(DEVICE, INT64, 50);
    DeviceArray<Long> part = target.onDevice().subBuffer(3, 40);
    try (Loan from = rig.stream().lend(source.onDevice(), READ_ONLY);
        Loan to = rig.stream().lend(part, WRITE_ONLY)) {
      var _ = to.context(Long.class);
      var _ = to.stream(Long.class);
      rig.probe()
          .copyNatively(
              from.memory(source.array(), Long.class),
              from.byteOffset(source.array()),
              to.memory(part, Long.class),
              to.byteOffset(part),
              part.byteSize());
    }
    target.subBuffer(3, 40).expectCopyOf(source);
    rig.assertMatchesShadow();
  }

  @Rule(value = "LOAN-1", needs = INTEROP)
  void lentMemoryOutlivesItsArrayAndItsDevice(Rig parent) {
    Rig rig = parent.another(Rig.options());
    Shadowed<Byte> array = rig.noise(DEVICE, INT8, 500);
    byte[] expected = array.array().toByteArray();
    Loan loan = rig.keep(rig.stream().lend(array.onDevice(), READ_WRITE));
    var _ = loan.stream(Long.class);
    rig.discard(array);
    for (int k = 0; k < 3; k++) {
      rig.discard(rig.noise(DEVICE, INT8, 500));
      rig.device().trim();
    }
    rig.discard(rig.noise(DEVICE, INT8, 5000));
    rig.device().close();
    assertEquals(2, rig.probe().openObjects(), "What a closed device keeps: a block and a queue");
    Difference.assertNone("the lent bytes", INT8, expected, read(rig, loan, array.array()));
    loan.close();
    assertTrue(rig.probe().isClosed(), "The driver closes with the last loan");
  }

  @Rule(value = "LOAN-1", needs = INTEROP)
  @SuppressWarnings("MustBeClosedChecker") // The device closes its resources.
  void loanCoversItsArrayUntilItCloses(Rig rig) {
    DeviceArray<Long> array = rig.allocate(INT64, 20);
    DeviceArray<Long> part = array.subBuffer(4, 8);
    Stream stream = rig.stream();
    Loan loan = rig.keep(stream.lend(part, READ_WRITE));
    assertEquals(16, loan.byteOffset(array.subBuffer(6, 1)) - loan.byteOffset(part));
    refuses(IllegalArgumentException.class, () -> loan.memory(array, Long.class));
    refuses(IllegalArgumentException.class, () -> loan.memory(part, String.class), "Long");
    StringReader shared = loan.resource(StringReader.class, () -> new StringReader(""));
    stream.interop(
        List.of(),
        List.of(),
        scope ->
            assertSame(shared, scope.resource(StringReader.class, () -> new StringReader(""))));
    Optional<MemorySegment> segment = loan.segment();
    stream.interop(List.of(), List.of(), _ -> loan.close());
    loan.close();
    refuses(IllegalStateException.class, () -> loan.memory(part, Long.class), "closed");
    segment.ifPresent(bytes -> assertFalse(bytes.scope().isAlive(), "The segment has ended"));

    refuses(
        IllegalArgumentException.class, () -> stream.lend(array.withAccess(READ_ONLY), READ_WRITE));
    DeviceArray<Long> far = rig.another(Rig.options()).allocate(INT64, 4);
    refuses(IllegalArgumentException.class, () -> stream.lend(far, READ_ONLY), "another device");
    DeviceArray<Long> empty = rig.allocate(INT64, 0);
    try (Loan nothing = stream.lend(empty, READ_WRITE)) {
      assertEquals(0, nothing.byteOffset(empty));
    }
  }

  @Rule(value = "LOAN-2", needs = INTEROP)
  void conflictWithALoanThrowsAndChangesNothing(Rig rig, Access access) {
    Shadowed<Integer> array = rig.noise(DEVICE, INT32, 60);
    Shadowed<Integer> other = rig.noise(DEVICE, INT32, 10);
    Stream stream = rig.stream();
    Stream far = rig.another(Rig.options()).stream();
    DeviceArray<Integer> edge = array.onDevice().subBuffer(39, 10);
    List<Executable> writes =
        List.of(
            () -> stream.fill(edge, 1),
            () -> stream.copy(other.array(), edge),
            () -> stream.copy(HostArray.of(new int[10]), edge),
            () -> far.copy(other.array(), edge),
            () -> edge.set(0, 1),
            () -> stream.interop(List.of(), List.of(edge), _ -> {}),
            () -> stream.lend(edge, WRITE_ONLY));
    List<Runnable> reads =
        List.of(
            () -> stream.copy(edge, HostArray.of(new int[10])),
            edge::toIntArray,
            () -> stream.lend(edge, READ_ONLY).close());
    try (Loan _ = stream.lend(array.onDevice().subBuffer(20, 20), access)) {
      writes.forEach(write -> refuses(IllegalStateException.class, write, "loan", "[80, 160)"));
      for (Runnable read : reads) {
        if (access == READ_ONLY) {
          read.run();
        } else {
          refuses(IllegalStateException.class, read::run, "loan");
        }
      }
      rig.copy(array.subBuffer(10, 10), array.subBuffer(40, 10));
      rig.device().synchronize();
    }
    rig.assertMatchesShadow();
    rig.fill(array, 7);
    rig.assertMatchesShadow();
  }

  @Rule(value = "LOAN-2", needs = INTEROP)
  void loansCloseInAnyOrder(Rig rig) {
    DeviceArray<Integer> array = rig.allocate(INT32, 4);
    List<Loan> loans =
        IntStream.range(0, 4)
            .mapToObj(k -> rig.keep(rig.stream().lend(array.subBuffer(k, 1), READ_WRITE)))
            .toList();
    for (int k : new int[] {1, 3, 0, 2}) {
      refuses(IllegalStateException.class, () -> array.set(k, k), "loan");
      loans.get(k).close();
      array.set(k, k);
    }
    assertArrayEquals(new int[] {0, 1, 2, 3}, array.toIntArray());
  }
}
