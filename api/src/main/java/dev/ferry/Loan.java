package dev.ferry;

import java.lang.foreign.MemorySegment;
import java.util.Optional;

/**
 * A device array in another library's hands, from {@link Stream#lend}. Its memory stays put until
 * the loan is closed, even if the array or its device is closed first ({@link
 * dev.ferry.spec.Rules#LOAN_1 LOAN-1}).
 *
 * {@snippet :
 * try (Loan loan = stream.lend(x, Access.READ_ONLY)) {
 *   library.read(loan.memory(x, Long.class), loan.byteOffset(x), x.length());
 * }
 * }
 *
 * <p>It gives the handles that a native action gets, to any thread, for the lent array and views
 * inside it. Unlike an action's, its context is not made current, and its native stream is one of
 * its own. The first call of {@link #stream}, and each of {@link #resource}, needs an open device.
 */
public interface Loan extends NativeScope, AutoCloseable {
  /**
   * Returns the bytes from the array's first element to its last, if the host can address them, as
   * on cpu. On a GPU it is empty, so copy the array to a pinned one instead. For a strided view the
   * segment includes the gaps. It ends with the loan, and is read-only if the loan is. It does not
   * wait.
   */
  Optional<MemorySegment> segment();

  /**
   * Ends the loan, after waiting for the work on its native stream. The borrower must have finished
   * any other work on the array. It may be called from a native action or a release action, and
   * closing twice does nothing.
   *
   * @throws IllegalStateException if a native call is holding one of its segments. The loan then
   *     stays open.
   */
  @Override
  void close();
}
