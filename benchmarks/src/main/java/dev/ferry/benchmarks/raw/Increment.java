package dev.ferry.benchmarks.raw;

import com.aparapi.Kernel;

/** Adds one to the first byte. It is not nested, because Aparapi warns about such classes. */
final class Increment extends Kernel {
  final byte[] bytes;

  Increment(byte[] bytes) {
    this.bytes = bytes;
  }

  @Override
  public void run() {
    bytes[0] = (byte) (bytes[0] + 1);
  }
}
