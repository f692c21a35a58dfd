package dev.ferry.runtime.profile;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.stream.JsonWriter;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Writes spans in Chrome's trace event format: the device is a process, a stream a thread. */
final class ChromeTrace {
  private ChromeTrace() {}

  static void write(Path file, String device, long originNanos, List<Span> spans)
      throws IOException {
    // Unlike Files.newBufferedWriter, this encoder accepts a name with half a surrogate pair.
    try (JsonWriter json =
        new JsonWriter(
            new BufferedWriter(new OutputStreamWriter(Files.newOutputStream(file), UTF_8)))) {
      json.beginObject().name("displayTimeUnit").value("ns").name("traceEvents").beginArray();
      label(json, "process_name", 0, device);
      Map<Long, Long> rowEnds = new HashMap<>();
      for (Span span : spans.stream().sorted(Comparator.comparingLong(Span::startNanos)).toList()) {
        Span.Subject subject = span.subject();
        long thread = subject.streamId() + 1;
        if (!rowEnds.containsKey(thread)) {
          label(json, "thread_name", thread, subject.stream());
        }
        // Viewers drop slices that overlap in a row, as host work and queued work may.
        long start = Math.max(span.startNanos() - originNanos, rowEnds.getOrDefault(thread, 0L));
        long end = Math.max(start, span.endNanos() - originNanos);
        rowEnds.put(thread, end);
        begin(json, "X", subject.name(), thread).name("cat").value(Totals.word(subject.activity()));
        json.name("ts").value(microseconds(start)).name("dur").value(microseconds(end - start));
        json.name("args")
            .beginObject()
            .name("bytes")
            .value(subject.bytes())
            .endObject()
            .endObject();
      }
      json.endArray().endObject();
    }
  }

  private static void label(JsonWriter json, String kind, long thread, String text)
      throws IOException {
    begin(json, "M", kind, thread).name("args").beginObject().name("name").value(text);
    json.endObject().endObject();
  }

  private static JsonWriter begin(JsonWriter json, String phase, String name, long thread)
      throws IOException {
    json.beginObject().name("ph").value(phase).name("name").value(name);
    return json.name("pid").value(1).name("tid").value(thread);
  }

  private static BigDecimal microseconds(long nanos) {
    return BigDecimal.valueOf(nanos, 3);
  }
}
