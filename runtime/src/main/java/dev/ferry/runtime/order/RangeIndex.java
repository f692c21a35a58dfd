package dev.ferry.runtime.order;

import java.util.Iterator;
import java.util.Map;
import java.util.TreeMap;

/** Separate ranges, sorted by their starts, each with the latest operation that touched it. */
final class RangeIndex {
  private record Span(long to, long operation) {}

  private final TreeMap<Long, Span> spans = new TreeMap<>();
  private int sweepSize = 64;

  /** Notes an operation that is no earlier than any other here. */
  void put(long from, long to, long operation) {
    Map.Entry<Long, Span> last = spans.lowerEntry(to);
    if (last != null && last.getValue().to() > from) {
      if (last.getValue().to() > to) {
        spans.put(to, last.getValue());
      }
      Map.Entry<Long, Span> before = spans.lowerEntry(from);
      if (before != null && before.getValue().to() > from) {
        spans.put(before.getKey(), new Span(from, before.getValue().operation()));
      }
      spans.subMap(from, to).clear();
    }
    spans.put(from, new Span(to, operation));
  }

  /** Returns the latest operation after {@code completed} that touched the range, or 0. */
  long latest(long from, long to, long completed) {
    long latest = 0;
    Iterator<Span> backwards = spans.headMap(to, false).descendingMap().values().iterator();
    while (backwards.hasNext()) {
      Span span = backwards.next();
      if (span.to() <= from) {
        break;
      } else if (span.operation() <= completed) {
        backwards.remove();
      } else {
        latest = Math.max(latest, span.operation());
      }
    }
    return latest;
  }

  /** Sweeps out finished ranges each time the index has doubled. */
  void dropFinished(long completed) {
    if (spans.size() >= sweepSize) {
      spans.values().removeIf(span -> span.operation() <= completed);
      sweepSize = Math.max(64, 2 * spans.size());
    }
  }
}
