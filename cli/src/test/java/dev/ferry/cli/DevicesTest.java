package dev.ferry.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.ferry.Ferry;
import dev.ferry.blas.Blas;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DevicesTest {
  @TempDir Path scratch;

  @Test
  void listsDevicesReasonsAndTheAutomaticChoice() throws IOException {
    Run run = Run.withToy(scratch, "-Dferry.cpu.devices=2", "devices", "--backend=cpu:1").exits(0);
    run.prints("cpu:0 (").prints("cpu:1 (").prints("kernels no: toys have no compiler");
    run.prints("auto picks " + Ferry.select("auto").backend()).prints("selected: cpu:1");
    Ferry.backends().forEach(backend -> backend.unavailableReason().ifPresent(run::prints));
    run.prints("blas " + Blas.nameFor(Ferry.select("cpu")))
        .prints("blas portable: A library needs");
    assertFalse(run.out().contains("\u001b"));
  }

  @Test
  void jsonKeepsNamesExactly() throws IOException {
    JsonObject json = Run.withToy(scratch, "devices", "--json").exits(0).json();
    List<JsonElement> backends = json.getAsJsonArray("backends").asList();
    assertEquals(
        List.of("cpu", "cuda", "opencl", "toy"),
        backends.stream().map(each -> each.getAsJsonObject().get("name").getAsString()).toList());
    JsonObject toy =
        backends.getLast().getAsJsonObject().getAsJsonArray("devices").get(0).getAsJsonObject();
    assertEquals(ToyBackend.NAME, toy.get("name").getAsString());
    assertTrue(toy.get("standIn").getAsBoolean());
    assertEquals(
        "{\"supported\":false,\"reason\":\"toys have no compiler\"}",
        toy.getAsJsonObject("capabilities").get("KERNELS").toString());
    JsonObject blas = toy.getAsJsonObject("blas");
    assertEquals("portable", blas.get("name").getAsString());
    assertTrue(blas.get("fallbackReason").getAsString().contains("INTEROP"));
  }

  @Test
  void aWrongBlasSettingStillGetsTheList() {
    Run.of("-Dferry.blas.openblas=/absent", "devices", "--backend=cpu")
        .exits(0)
        .prints("blas none: ferry.blas.openblas is '/absent'");
  }

  @Test
  void aMisspeltBackendStillGetsTheList() {
    Run.of("-Dferry.backend=cpuu", "devices")
        .exits(2)
        .prints("cpu:0")
        .complains("Did you mean cpu?");
  }

  @Test
  void showsPlacementAndPrintsAWarningAsOneLine() throws Exception {
    Path toy = ToyBackend.register(ToyBackend.class, scratch);
    ProcessBuilder rank = Run.fork(toy, List.of("-Dferry.pol=false"), "devices", "--backend=toy");
    rank.environment()
        .putAll(
            Map.of(
                "OMPI_COMM_WORLD_LOCAL_RANK", "8",
                "OMPI_COMM_WORLD_LOCAL_SIZE", "9",
                "TOY_VISIBLE_DEVICES", "2,3"));
    Run.process(rank)
        .exits(0)
        .prints("selected: toy:1, local rank 8, subscription 2, TOY_VISIBLE_DEVICES=2,3")
        .complains("warning: Nothing reads the property ferry.pol. Did you mean ferry.pool?");
  }
}
