package dev.ferry.benchmarks;

import com.google.errorprone.annotations.FormatMethod;
import com.google.gson.GsonBuilder;
import dev.ferry.DeviceInfo;
import dev.ferry.Ferry;
import dev.ferry.benchmarks.Result.Comparison;
import dev.ferry.benchmarks.Result.Reading;
import dev.ferry.benchmarks.Result.Status;
import dev.ferry.benchmarks.harness.Effort;
import dev.ferry.benchmarks.harness.Need;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * The results of one run, what they were measured on, and the seconds that each row took in all.
 */
record Report(
    int formatVersion,
    String ferryVersion,
    String java,
    int processors,
    String device,
    String driver,
    boolean standIn,
    Effort effort,
    List<Result> results,
    Map<String, Double> seconds) {

  /** Starts a report with no results. */
  static Report on(DeviceInfo device, Effort effort) {
    return new Report(
        1,
        Ferry.version(),
        Runtime.version().toString(),
        Runtime.getRuntime().availableProcessors(),
        device.toString(),
        device.driver(),
        Need.isStandIn(device),
        effort,
        new ArrayList<>(),
        new LinkedHashMap<>());
  }

  String json() {
    return new GsonBuilder().setPrettyPrinting().disableHtmlEscaping().create().toJson(this);
  }

  String heading() {
    return "%s, %s; Java %s, %s processors%n%s%n"
            .formatted(
                device,
                driver,
                java,
                processors,
                standIn ? "This driver is a stand-in: no figure here is a GPU's.\n" : "")
        + line("Row", "Work", "Ferry", "Baseline", "", "Ratio", "Target", "");
  }

  /** Returns the table's line for a result that was not skipped. */
  static String line(Result result) {
    String status = result.status().name();
    String verdict = result.status() == Status.MISSED ? status : status.toLowerCase(Locale.ROOT);
    Comparison c = result.comparison();
    if (c != null) {
      return line(
          result.row(),
          result.work(),
          speed(c.bytes(), c.ferryNanos()),
          c.baseline(),
          speed(c.bytes(), c.baselineNanos()),
          digits(c.ratio(), 3) + "x",
          c.target() == null ? "" : format("%.2fx", c.target()),
          c.target() == null ? "" : verdict);
    }
    Reading r = result.reading();
    if (r != null) {
      String value = format("%.0f %s", r.value(), r.unit());
      String limit = format("<= %.0f", r.limit());
      return line(result.row(), result.work(), value, "", "", "", limit, verdict);
    }
    String ending = result.reason() == null ? verdict : status + ": " + result.reason();
    return format("%-22s  %-34s  %s", result.row(), result.work(), ending);
  }

  private static String line(Object... cells) {
    return format("%-22s  %-34s  %11s  %-23s  %11s  %7s  %7s  %s", cells).stripTrailing();
  }

  /** Returns the skipped rows, by reason, and the totals. */
  String ending() {
    Map<String, List<String>> skipped = new LinkedHashMap<>();
    for (Result result : results) {
      if (result.status() == Status.SKIPPED) {
        skipped.computeIfAbsent("" + result.reason(), _ -> new ArrayList<>()).add(result.row());
      }
    }
    StringBuilder text = new StringBuilder();
    skipped.forEach(
        (reason, rows) -> text.append(format("%nSkipped %s: %s", String.join(", ", rows), reason)));
    String totals =
        Arrays.stream(Status.values())
            .filter(status -> count(status) > 0)
            .map(status -> count(status) + " " + status.name().toLowerCase(Locale.ROOT))
            .collect(Collectors.joining(", "));
    return text + format("%n%s.", totals);
  }

  long count(Status status) {
    return results.stream().filter(result -> result.status() == status).count();
  }

  private static String speed(long bytes, double nanos) {
    if (bytes > 0) {
      return digits(bytes / nanos, 4) + " GB/s";
    }
    if (nanos < 1e3) {
      return digits(nanos, 4) + " ns";
    }
    return nanos < 1e6 ? digits(nanos / 1e3, 4) + " us" : digits(nanos / 1e6, 4) + " ms";
  }

  /** A line's speeds have a digit more than its ratio, so that they bear it out as printed. */
  private static String digits(double value, int count) {
    return new BigDecimal(String.format(Locale.ROOT, "%." + (count - 1) + "e", value))
        .toPlainString();
  }

  /** Formats with a decimal point, whatever the user's locale. */
  @FormatMethod
  static String format(String format, Object... values) {
    return String.format(Locale.ROOT, format, values);
  }
}
