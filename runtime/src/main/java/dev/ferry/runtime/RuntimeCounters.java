package dev.ferry.runtime;

import dev.ferry.Counters;
import dev.ferry.Profile.Activity;
import dev.ferry.runtime.device.DeviceState;
import dev.ferry.runtime.order.Tally;
import java.util.StringJoiner;

/** A device's counters at one moment (COUNT-1). */
record RuntimeCounters(Tally totals, long poolHits, long poolMisses, long inFlight)
    implements Counters {
  /** Reads those of a device that cannot close meanwhile. */
  static Counters of(DeviceState device) {
    device.timelines().probe();
    return new RuntimeCounters(
        device.timelines().totals(),
        device.allocator().hits(),
        device.allocator().misses(),
        device.timelines().inFlight());
  }

  @Override
  public long count(Activity activity) {
    return totals.count(activity);
  }

  @Override
  public long bytes(Activity activity) {
    return totals.bytes(activity);
  }

  @Override
  public String toString() {
    StringJoiner text = new StringJoiner(", ", "Counters[", "]");
    for (Activity activity : Activity.values()) {
      if (count(activity) > 0) {
        text.add("%s=%s (%s bytes)".formatted(activity, count(activity), bytes(activity)));
      }
    }
    return text.add("poolHits=" + poolHits)
        .add("poolMisses=" + poolMisses)
        .add("inFlight=" + inFlight)
        .toString();
  }
}
