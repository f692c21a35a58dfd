package dev.ferry.benchmarks.rows;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

import java.lang.foreign.MemorySegment;

/** A different mask for each launch, and what they all make of the data. */
final class Masks {
  final byte[] data;
  private int last;
  private int all;

  Masks(byte[] data) {
    this.data = data;
  }

  int next() {
    last = last * 1664525 + 1013904223;
    all ^= last;
    return last;
  }

  byte[] expected() {
    byte[] expected = data.clone();
    MemorySegment ints = MemorySegment.ofArray(expected);
    for (long at = 0; at < expected.length; at += 4) {
      ints.set(JAVA_INT_UNALIGNED, at, ints.get(JAVA_INT_UNALIGNED, at) ^ all);
    }
    return expected;
  }
}
