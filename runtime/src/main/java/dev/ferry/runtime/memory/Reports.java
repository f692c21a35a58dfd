package dev.ferry.runtime.memory;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The words for sizes, for what fills a device (MEM-2), and for what was left open (LIFE-5). */
final class Reports {
  private static final int LARGEST_LISTED = 5;
  private static final int LEAKS_LISTED = 100;

  private Reports() {}

  static String size(long bytes) {
    int power = (63 - Long.numberOfLeadingZeros(bytes | 1)) / 10;
    return power == 0
        ? bytes + " bytes"
        : String.format(
            Locale.ROOT,
            "%d bytes (%.1f %ciB)",
            bytes,
            bytes / (double) (1L << (10 * power)),
            "KMGTPE".charAt(power - 1));
  }

  static String largest(OpenArrays arrays) {
    List<Allocation> open = arrays.top(LARGEST_LISTED);
    return open.isEmpty()
        ? ""
        : largestFirst(open)
            .limit(LARGEST_LISTED)
            .map(array -> "'" + array.name() + "' " + size(array.byteSize()))
            .collect(Collectors.joining(", ", " The largest open arrays: ", "."));
  }

  static String leaks(String device, List<Allocation> open) {
    StringBuilder text = new StringBuilder("Device " + device + " was closed with ");
    text.append(open.size() == 1 ? "1 array" : open.size() + " arrays").append(" left open:");
    largestFirst(open).limit(LEAKS_LISTED).forEach(array -> describeLeak(array, text));
    if (open.size() > LEAKS_LISTED) {
      text.append("\n  and ").append(open.size() - LEAKS_LISTED).append(" more");
    }
    if (open.getFirst().origin() == null) {
      text.append("\nRun with -Dferry.debug=true to see where each was allocated.");
    }
    return text.toString();
  }

  private static void describeLeak(Allocation array, StringBuilder text) {
    text.append("\n  '").append(array.name()).append("', ").append(size(array.byteSize()));
    text.append(array.block().isPinned() ? " of pinned memory" : " of device memory");
    if (array.viewWasClosed()) {
      text.append("; only a view of it was closed, which does nothing");
    }
    Throwable origin = array.origin();
    if (origin != null) {
      Arrays.stream(origin.getStackTrace())
          .dropWhile(frame -> !frame.getClassName().equals("dev.ferry.runtime.RuntimeDevice"))
          .forEach(frame -> text.append("\n      at ").append(frame));
    }
  }

  private static Stream<Allocation> largestFirst(List<Allocation> open) {
    return open.stream().sorted(Comparator.comparingLong(Allocation::byteSize).reversed());
  }
}
