package dev.ferry.compiler.jvm;

import dev.ferry.compiler.ir.Fault;
import dev.ferry.compiler.ir.LocalArray;
import dev.ferry.compiler.ir.Type;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What printed code reads and writes besides the arrays. Each thread has its own. */
final class Frame {
  static final long NO_ITEM = -1;

  private static final long[] NO_WORDS = {};
  private static final Object[] NO_ARRAYS = {};

  final long[] words;
  final long[] addresses;
  final Object[] localArrays;

  /** The variables that pass from one method to another. */
  final long[] spills;

  /** The values of the last fault. */
  final long[] values;

  final @Nullable Tracer tracer;

  /** The index of the last fault. */
  int fault;

  /** Where the loops stopped, counted from the corner of their rectangle. */
  int stoppedRow;

  int stoppedColumn;

  /** The user's item that the running item has last started. */
  long item = NO_ITEM;

  /** The lowest item that is known to have failed. Those above it need not run. */
  long limit = Long.MAX_VALUE;

  Frame(Symbols symbols, long[] words, long[] addresses, @Nullable Tracer tracer) {
    this.words = words;
    this.addresses = addresses;
    this.tracer = tracer;
    spills = symbols.spillCount() == 0 ? NO_WORDS : new long[symbols.spillCount()];
    values = symbols.canFail() ? new long[Fault.MAX_VALUES] : NO_WORDS;
    List<LocalArray> arrays = symbols.localArrays();
    localArrays = arrays.isEmpty() ? NO_ARRAYS : new Object[arrays.size()];
    for (int i = 0; i < localArrays.length; i++) {
      localArrays[i] = newArray(arrays.get(i).type(), arrays.get(i).length());
    }
  }

  static Object newArray(Type type, int length) {
    return switch (type) {
      case BOOL, INT -> new int[length];
      case LONG -> new long[length];
      case FLOAT -> new float[length];
      case DOUBLE -> new double[length];
    };
  }

  /** Notes a fault, and returns what printed code throws to get back to its loops. */
  Failed fail(int index) {
    fault = index;
    return new Failed();
  }

  /** Puts together a constant for which the class's pool has no room. */
  static long join(short highest, short high, short low, short lowest) {
    return (long) highest << 48
        | (high & 0xffffL) << 32
        | (low & 0xffffL) << 16
        | (lowest & 0xffffL);
  }

  /** Ends an item. It never leaves printed code. */
  static final class Failed extends RuntimeException {
    private static final long serialVersionUID = 1;

    Failed() {
      super(null, null, false, false);
    }
  }
}
