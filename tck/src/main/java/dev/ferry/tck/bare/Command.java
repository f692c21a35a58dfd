package dev.ferry.tck.bare;

import static dev.ferry.tck.rig.Kind.DEVICE;
import static dev.ferry.tck.rig.Kind.PINNED;

import dev.ferry.tck.rig.Kind;
import dev.ferry.tck.rig.Span;
import java.util.SplittableRandom;

/** Each kind of command that reads or writes some device memory. */
public enum Command {
  UPLOAD,
  DOWNLOAD,
  COPY_IN,
  COPY_OUT,
  STRIDED_UPLOAD,
  STRIDED_DOWNLOAD,
  STRIDED_COPY_IN,
  STRIDED_COPY_OUT,
  FILL,
  STRIDED_FILL,
  LAUNCH;

  /** Returns where the other side lies, if the command has one. */
  public Kind partner() {
    return switch (this) {
      case UPLOAD, DOWNLOAD, STRIDED_UPLOAD, STRIDED_DOWNLOAD -> PINNED;
      default -> DEVICE;
    };
  }

  /**
   * Offers the command on {@code run}, whose size is a multiple of 4, and returns whether it was
   * taken. It always reaches the run's last byte.
   *
   * @param partner a run of the same size, for a copy's other side
   * @param value decides a fill's pattern, or what a launch adds
   */
  public boolean tryOn(BareQueue queue, Span<Block> run, Span<Block> partner, long value) {
    return switch (this) {
      case UPLOAD, COPY_IN -> {
        queue.copy(partner, run);
        yield true;
      }
      case DOWNLOAD, COPY_OUT -> {
        queue.copy(run, partner);
        yield true;
      }
      case STRIDED_UPLOAD, STRIDED_COPY_IN -> queue.tryCopy(everyOther(partner), everyOther(run));
      case STRIDED_DOWNLOAD, STRIDED_COPY_OUT ->
          queue.tryCopy(everyOther(run), everyOther(partner));
      case FILL -> queue.tryFill(run, pattern(run, value));
      case STRIDED_FILL -> queue.tryFill(everyOther(run), pattern(everyOther(run), value));
      case LAUNCH -> queue.tryAdd(run, (int) value);
    };
  }

  private static Span<Block> everyOther(Span<Block> run) {
    long piece = Math.min(64, Long.lowestOneBit(run.runBytes()) / 4);
    return run.storage().rows(run.offset() + piece, piece, run.runBytes() / (2 * piece), 2 * piece);
  }

  private static byte[] pattern(Span<Block> target, long value) {
    SplittableRandom random = new SplittableRandom(value);
    int alignment = target.in(target.storage().memory()).alignment();
    byte[] pattern = new byte[Math.min(alignment, 1 << random.nextInt(5))];
    random.nextBytes(pattern);
    return pattern;
  }
}
