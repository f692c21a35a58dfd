package dev.ferry.runtime.profile;

import dev.ferry.Profile;
import dev.ferry.Profile.Activity;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Sums operations by activity and name, in bounded memory. */
final class Totals {
  private static final int MAX_ENTRIES = 1000;

  private record Key(Activity activity, String name) {}

  private record Total(Activity activity, String name, long count, long bytes, Duration time)
      implements Profile.Entry {
    @Override
    public double gigabytesPerSecond() {
      return time.isZero() ? 0 : (double) bytes / time.toNanos();
    }

    Total plus(Total other) {
      return new Total(
          activity, name, count + other.count, bytes + other.bytes, time.plus(other.time));
    }
  }

  private final Map<Key, Total> totals = new LinkedHashMap<>();

  void add(Span span) {
    Span.Subject subject = span.subject();
    Key key = new Key(subject.activity(), subject.name());
    if (totals.size() >= MAX_ENTRIES && !totals.containsKey(key)) {
      key = new Key(subject.activity(), "(other)");
    }
    Total one =
        new Total(key.activity(), key.name(), 1, subject.bytes(), Duration.ofNanos(span.nanos()));
    totals.merge(key, one, Total::plus);
  }

  List<Profile.Entry> entries() {
    return List.copyOf(
        totals.values().stream().sorted(Comparator.comparing(Total::time).reversed()).toList());
  }

  /** The name stands last, so that no name can disturb the columns. */
  static String table(List<Profile.Entry> entries) {
    String row = "%-11s %9s %17s %12s %9s  %s%n";
    StringBuilder table =
        new StringBuilder(row.formatted("activity", "count", "bytes", "ms", "GB/s", "name"));
    for (Profile.Entry entry : entries) {
      table.append(
          row.formatted(
              word(entry.activity()),
              String.format(Locale.ROOT, "%,d", entry.count()),
              String.format(Locale.ROOT, "%,d", entry.bytes()),
              String.format(Locale.ROOT, "%.3f", entry.time().toNanos() / 1e6),
              String.format(Locale.ROOT, "%.2f", entry.gigabytesPerSecond()),
              entry.name().replaceAll("\\p{Cc}", " ")));
    }
    return table.toString();
  }

  static String word(Activity activity) {
    return activity.name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }
}
