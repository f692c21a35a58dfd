package dev.ferry.cli.certify;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class BenchStepsTest {
  @Test
  void batchesJoinWithEveryBaselineAndEveryRowsSeconds() {
    BenchSteps steps = new BenchSteps(new StepLog(Path.of("unused")));
    steps.add("x:0", parse("{results: [{row: a, status: MET}], seconds: {a: 1}}"));
    steps.add(
        "x:0",
        parse("{results: [{row: b, status: MET}, {row: b, status: MEASURED}], seconds: {b: 2}}"));
    assertEquals("1 measured, 2 met", steps.tally("x:0"));
    assertEquals(3, parse(steps.json()).getAsJsonObject("x:0").getAsJsonArray("results").size());
    assertEquals(parse("{a: 1, b: 2}"), parse(steps.json()).getAsJsonObject("x:0").get("seconds"));
    assertEquals("no figures", steps.tally("x:1"));
  }

  private static JsonObject parse(String json) {
    return JsonParser.parseString(json).getAsJsonObject();
  }
}
