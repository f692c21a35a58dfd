package dev.ferry.cli.certify;

import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.ferry.benchmarks.harness.Row;
import dev.ferry.benchmarks.rows.Rows;
import dev.ferry.cli.certify.Step.Ending;
import dev.ferry.cli.certify.Step.Status;
import dev.ferry.cli.shell.Deadline;
import dev.ferry.cli.shell.Text;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * The steps that run the benchmarks, and their figures by device. The rows run in a few JVMs, so
 * that one which crashes or hangs does not take all the others with it.
 */
final class BenchSteps {
  private static final int BATCHES = 4;

  private final StepLog log;
  private final Map<String, JsonObject> figures = new LinkedHashMap<>();

  BenchSteps(StepLog log) {
    this.log = log;
  }

  Ending run(String device, Deadline limit) throws IOException, InterruptedException {
    List<String> rows = Rows.on(device.replaceFirst(":.*", "")).stream().map(Row::id).toList();
    List<List<String>> batches = Lists.partition(rows, Math.ceilDiv(rows.size(), BATCHES));
    List<Ending> mishaps = new ArrayList<>();
    for (List<String> batch : batches) {
      Deadline share =
          Deadline.after(
              batch.equals(batches.getLast())
                  ? limit.remaining()
                  : limit.remaining().multipliedBy(2).dividedBy(3));
      String names = String.join(",", batch);
      Subcommand run =
          Subcommand.run(
              log, share, "bench", "--backend=" + device, "--quick", "--json", "--exact", names);
      Optional<JsonElement> json = run.json();
      json.ifPresent(found -> add(device, found.getAsJsonObject()));
      Ending ending = run.with(json.map(_ -> ""));
      if (ending.status() != Status.PASSED) {
        String range = "Rows " + batch.getFirst() + " to " + batch.getLast();
        mishaps.add(new Ending(ending.status(), range + ": " + ending.detail()));
      }
    }
    return new Ending(
        mishaps.isEmpty() ? Status.PASSED : mishaps.getFirst().status(),
        tally(device)
            + mishaps.stream().map(mishap -> ". " + mishap.detail()).collect(Collectors.joining()));
  }

  /** Adds one batch. */
  void add(String device, JsonObject batch) {
    JsonObject earlier = figures.putIfAbsent(device, batch);
    if (earlier != null) {
      earlier.getAsJsonArray("results").addAll(batch.getAsJsonArray("results"));
      earlier.getAsJsonObject("seconds").asMap().putAll(batch.getAsJsonObject("seconds").asMap());
    }
  }

  String tally(String device) {
    JsonObject report = figures.get(device);
    if (report == null) {
      return "no figures";
    }
    Multiset<String> statuses = TreeMultiset.create();
    report.getAsJsonArray("results").forEach(result -> statuses.add(field(result, "status")));
    return statuses.elementSet().stream()
        .map(status -> statuses.count(status) + " " + status.toLowerCase(Locale.ROOT))
        .collect(Collectors.joining(", "));
  }

  List<Omission> omissions() {
    List<Omission> omissions = new ArrayList<>();
    figures.forEach(
        (device, report) -> {
          long skipped =
              report.getAsJsonArray("results").asList().stream()
                  .filter(result -> field(result, "status").equalsIgnoreCase("skipped"))
                  .count();
          if (skipped > 0) {
            omissions.add(
                new Omission(
                    device, "benchmarks skipped", "bench.json says why, in " + skipped + " rows"));
          }
        });
    return omissions;
  }

  String json() {
    return Text.json(figures) + "\n";
  }

  private static String field(JsonElement result, String name) {
    return result.getAsJsonObject().get(name).getAsString();
  }
}
