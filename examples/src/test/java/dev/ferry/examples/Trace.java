package dev.ferry.examples;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.gson.GsonBuilder;
import com.google.gson.Strictness;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A file in Chrome's trace event format, read as strictly as a viewer would. */
record Trace(List<Event> traceEvents) {
  private record Event(
      String ph,
      String name,
      String cat,
      long pid,
      long tid,
      BigDecimal ts,
      BigDecimal dur,
      Map<String, String> args) {

    List<Long> lane() {
      return List.of(pid, tid);
    }
  }

  /** Returns each lane's slices, as "category name" less a lambda's line, by the lane's name. */
  static Map<String, List<String>> lanes(Path file) throws IOException {
    Trace trace =
        new GsonBuilder()
            .setStrictness(Strictness.STRICT)
            .create()
            .fromJson(Files.readString(file), Trace.class);
    Map<List<Long>, String> names = new HashMap<>();
    Map<String, List<String>> slices = new HashMap<>();
    Map<String, BigDecimal> ends = new HashMap<>();
    for (Event event : trace.traceEvents) {
      if (event.ph.equals("X")) {
        String lane = names.get(event.lane());
        assertTrue(slices.containsKey(lane), "In a lane with no name: " + event);
        assertTrue(event.dur.signum() >= 0, "Ends before it starts: " + event);
        assertTrue(
            event.ts.compareTo(ends.getOrDefault(lane, BigDecimal.ZERO)) >= 0,
            "Overlaps the slice before: " + event);
        ends.put(lane, event.ts.add(event.dur));
        slices.get(lane).add(event.cat + " " + event.name.replaceFirst(":\\d+$", ""));
      } else if (event.name.equals("thread_name")) {
        String stream = event.args.get("name");
        assertEquals("M", event.ph);
        assertNull(names.put(event.lane(), stream), "A second stream in one lane: " + event);
        assertNull(slices.put(stream, new ArrayList<>()), "A second lane for one stream: " + event);
      }
    }
    return slices;
  }
}
