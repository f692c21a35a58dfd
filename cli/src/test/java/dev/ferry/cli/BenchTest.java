package dev.ferry.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BenchTest {
  @Test
  void rowsShareOneContextAndWhatABackendPrintsStaysOutOfTheJson(@TempDir Path scratch)
      throws Exception {
    Path toy = ToyBackend.register(ToyBackend.Chatty.class, scratch);
    Run run =
        Run.process(
                Run.fork(toy, List.of(), "bench", "--backend=toy", "--check", "--json", "growth"))
            .exits(0);
    assertEquals(1, run.json().get("formatVersion").getAsInt());
    assertEquals(1, run.err().lines().filter(ToyBackend.Chatty.LINE::equals).count(), run::err);
  }
}
