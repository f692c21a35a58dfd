package dev.ferry.compiler.c;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.ferry.DataType;
import dev.ferry.Kernel;
import dev.ferry.compiler.ir.Fault;
import java.lang.foreign.MemorySegment;

/**
 * Where the launches of one queue note their lowest failing item. It starts as zeros, and an item
 * only ever raises its unsigned 32-bit words, so no item waits for another.
 *
 * <p>Each launch and item has a key, which is higher the earlier it is. An item raises the first
 * word to its launch's key, and the first word of its page to its own. If neither was higher, it
 * raises one more word to its key for each bit that is set in its numbers. In the end, the words
 * that hold the page's highest key are the bits of that item alone. A page serves 2^31 items.
 */
public final class FaultRecord {
  /** The parameter that holds it. */
  static final String NAME = "faults";

  private static final int FAILED_LAUNCH = 0;
  private static final int CUT_LAUNCH = 1;
  private static final int FIRST_PAGE = 4;
  private static final int PAGE_WORDS = 4 + Long.SIZE * (2 + Fault.MAX_VALUES);

  /**
   * Items from 2^43 on share the last page, so one of them is reported, but maybe not the lowest.
   */
  private static final int MAX_PAGES = 1 << 12;

  private final MemorySegment words;

  /** Reads a copy of the record. */
  public FaultRecord(MemorySegment words) {
    this.words = words;
  }

  /** Returns how many pages a launch needs. */
  public static int pagesFor(Launch launch) {
    double items = (double) launch.items() * (double) launch.weight();
    return (int) Math.min(MAX_PAGES, Math.ceil(items / (1L << 31)));
  }

  /** Returns the size of a record, which is a multiple of 16. */
  public static long byteSize(int pages) {
    return (FIRST_PAGE + (long) pages * PAGE_WORDS) * Integer.BYTES;
  }

  /** Returns C that notes the variables for the fault, the item and so many values. */
  static String noteFault(int values, Scalars scalars) {
    StringBuilder numbers = new StringBuilder("fault, item");
    for (int index = 0; index < values; index++) {
      numbers.append(", value").append(index);
    }
    return """
        if (JAVA_RAISE(%1$s + %2$s, (uint32_t) %3$s) <= (uint32_t) %3$s) {
          JAVA_GLOBAL uint32_t *page = %1$s + %4$s + %5$s * ((uint64_t) item >> 31 < %6$s ? item >> 31 : %6$s);
          uint32_t key = ~(uint32_t) item | 0x80000000u;
          if (JAVA_RAISE(page, key) < key) {
            int64_t numbers[] = {%7$s};
            for (int32_t bit = 0; bit < %8$s; bit++)
              if (numbers[bit >> 6] >> (bit & 63) & 1) JAVA_RAISE(page + 1 + bit, key);
          }
        }
        """
        .formatted(
            NAME,
            FAILED_LAUNCH,
            launchKey(scalars),
            FIRST_PAGE,
            PAGE_WORDS,
            scalars.add("last_page", launch -> pagesFor(launch) - 1),
            numbers,
            Long.SIZE * (2 + values));
  }

  /** Returns C that runs a loop of three rounds, and notes if the driver ends it early. */
  static String noteCutLoops(Scalars scalars) {
    return """
        uint32_t canary = (uint32_t) %s + 7;
        while (canary & 1) canary >>= 1;
        if (canary != 0) JAVA_RAISE(%s + %s, (uint32_t) %s);
        """
        .formatted(scalars.hiddenZero(), NAME, CUT_LAUNCH, launchKey(scalars));
  }

  /**
   * Returns a kernel of one item that passes what a record of one page holds on to another record,
   * unless that has a failure already. Its scalar is added to the ordinals.
   */
  public static Kernel relay() {
    return Kernel.builder("relay faults")
        .in("source", DataType.INT32)
        .inOut("target", DataType.INT32)
        .scalar("ordinals", DataType.INT64)
        .c(
            """
            if ((source[%1$s] | source[%2$s]) != 0 && (target[%1$s] | target[%2$s]) == 0) {
              for (int word = 0; word < %3$s; word++)
                target[word] = source[word] == 0 ? 0 : source[word] - (int) ordinals;
              for (int word = %3$s; word < %4$s; word++) target[word] = source[word];
            }
            """
                .formatted(FAILED_LAUNCH, CUT_LAUNCH, FIRST_PAGE, FIRST_PAGE + PAGE_WORDS))
        .build();
  }

  private static String launchKey(Scalars scalars) {
    return scalars.add("launch_key", launch -> ~launch.ordinal());
  }

  /** Returns the ordinal of the first launch that went wrong, or -1. */
  public int failedLaunch() {
    return ~word(wasCut() ? CUT_LAUNCH : FAILED_LAUNCH);
  }

  /**
   * Returns whether the driver cut a loop of that launch short, so that its faults mean nothing.
   */
  public boolean wasCut() {
    return word(CUT_LAUNCH) != 0
        && Integer.compareUnsigned(word(CUT_LAUNCH), word(FAILED_LAUNCH)) >= 0;
  }

  /** Returns the index among the program's faults of the lowest item's. */
  public int fault() {
    return (int) number(0);
  }

  /** Returns the lowest item that failed. */
  public long item() {
    return number(1);
  }

  /** Returns the words of that item's values. */
  public long[] values() {
    long[] values = new long[Fault.MAX_VALUES];
    for (int index = 0; index < values.length; index++) {
      values[index] = number(2 + index);
    }
    return values;
  }

  private long number(int index) {
    int page = FIRST_PAGE;
    while (word(page) == 0) {
      page += PAGE_WORDS;
    }
    long number = 0;
    for (int bit = 0; bit < Long.SIZE; bit++) {
      number |= word(page + 1 + index * Long.SIZE + bit) == word(page) ? 1L << bit : 0;
    }
    return number;
  }

  private int word(int index) {
    return words.getAtIndex(JAVA_INT, index);
  }
}
