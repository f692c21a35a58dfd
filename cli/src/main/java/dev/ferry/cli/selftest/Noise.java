package dev.ferry.cli.selftest;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.ReadableByteChannel;
import java.util.SplittableRandom;

/** The same random 32-bit patterns on every run, NaNs among them, however they are read. */
final class Noise implements ReadableByteChannel {
  private final SplittableRandom random = new SplittableRandom(0);
  private long remaining;

  Noise(long elements) {
    remaining = elements;
  }

  @Override
  public int read(ByteBuffer target) {
    if (remaining == 0) {
      return -1;
    }
    int count = (int) Math.min(remaining, target.remaining() / Integer.BYTES);
    target.order(ByteOrder.LITTLE_ENDIAN);
    for (int i = 0; i < count; i++) {
      target.putInt(random.nextInt());
    }
    remaining -= count;
    return count * Integer.BYTES;
  }

  @Override
  public boolean isOpen() {
    return true;
  }

  @Override
  public void close() {}
}
