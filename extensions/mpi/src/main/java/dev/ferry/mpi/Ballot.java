package dev.ferry.mpi;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.ferry.ExactSum;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * What some of the ranks say about the collective that they are in. Ballots join in any order.
 *
 * @param first the call of the lowest of those ranks
 * @param dissent the call of the lowest that differs from it
 * @param sum the total of their terms
 */
record Ballot(Call first, @Nullable Call dissent, ExactSum sum) {
  /** Room for two calls and a sum. */
  static final int BYTES = 4096;

  /** Far more than any number of doubles can add up to. */
  static final int MAX_SUM_BITS = 8192;

  /** A collective and its arguments, in words that are equal if the ranks agree. */
  record Call(int rank, String text) {}

  Ballot join(Ballot other) {
    if (other.first.rank < first.rank) {
      return other.join(this);
    }
    Call theirs = other.first.text.equals(first.text) ? other.dissent : other.first;
    boolean isOurs = theirs == null || (dissent != null && dissent.rank < theirs.rank);
    return new Ballot(first, isOurs ? dissent : theirs, sum.plus(other.sum));
  }

  void write(ByteBuffer target) {
    write(first, target);
    write(dissent == null ? new Call(-1, "") : dissent, target);
    target.putDouble(sum.isFinite() ? 0 : sum.doubleValue());
    write((sum.isFinite() ? sum.units() : BigInteger.ZERO).toByteArray(), target);
  }

  static Ballot read(ByteBuffer source) {
    Call first = readCall(source);
    Call dissent = readCall(source);
    double nonFinite = source.getDouble();
    BigInteger units = new BigInteger(readBytes(source));
    return new Ballot(
        first,
        dissent.rank < 0 ? null : dissent,
        nonFinite == 0 ? ExactSum.ofUnits(units) : ExactSum.of(nonFinite));
  }

  private static void write(Call call, ByteBuffer target) {
    write(call.text.getBytes(US_ASCII), target.putInt(call.rank));
  }

  private static void write(byte[] bytes, ByteBuffer target) {
    target.putInt(bytes.length).put(bytes);
  }

  private static Call readCall(ByteBuffer source) {
    return new Call(source.getInt(), new String(readBytes(source), US_ASCII));
  }

  private static byte[] readBytes(ByteBuffer source) {
    byte[] bytes = new byte[source.getInt()];
    source.get(bytes);
    return bytes;
  }
}
