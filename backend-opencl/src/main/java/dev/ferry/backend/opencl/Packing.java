package dev.ferry.backend.opencl;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import dev.ferry.Kernel;
import dev.ferry.spi.KernelArgument;
import java.lang.foreign.MemorySegment;
import java.util.List;

/**
 * Puts a launch's numbers into 64-bit words, which travel as {@code long4} arguments: the bounds of
 * its items, then each scalar or array offset. Drivers charge by the argument; PoCL allocates for
 * each one at each launch.
 */
final class Packing {
  static final int VECTOR_BYTES = 4 * Long.BYTES;

  private final int[] firstWords;
  private final int vectors;

  Packing(Kernel kernel) {
    firstWords = new int[kernel.parameters().size()];
    int words = 2;
    for (int i = 0; i < firstWords.length; i++) {
      Kernel.Parameter parameter = kernel.parameters().get(i);
      firstWords[i] = words;
      words +=
          parameter.role() == Kernel.Role.SCALAR
              ? Math.ceilDiv(parameter.type().byteSize(), Long.BYTES)
              : 1;
    }
    vectors = Math.ceilDiv(words, 4);
  }

  int vectors() {
    return vectors;
  }

  int firstWord(int parameter) {
    return firstWords[parameter];
  }

  /**
   * A short scalar's bits become a word's value, so that a cast gets them back in any byte order.
   */
  long[] pack(long firstItem, long endItem, List<KernelArgument> arguments) {
    long[] words = new long[4 * vectors];
    words[0] = firstItem;
    words[1] = endItem;
    for (int i = 0; i < firstWords.length; i++) {
      switch (arguments.get(i)) {
        case KernelArgument.Scalar scalar -> put(scalar.bytes(), words, firstWords[i]);
        case KernelArgument.Array array ->
            words[firstWords[i]] = ((OpenClMemory) array.memory()).base() + array.byteOffset();
      }
    }
    return words;
  }

  private static void put(MemorySegment bytes, long[] words, int at) {
    switch ((int) bytes.byteSize()) {
      case 1 -> words[at] = bytes.get(JAVA_BYTE, 0);
      case 2 -> words[at] = bytes.get(JAVA_SHORT_UNALIGNED, 0);
      case 4 -> words[at] = bytes.get(JAVA_INT_UNALIGNED, 0);
      default -> MemorySegment.ofArray(words).asSlice((long) at * Long.BYTES).copyFrom(bytes);
    }
  }
}
