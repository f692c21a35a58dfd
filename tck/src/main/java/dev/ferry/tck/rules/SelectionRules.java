package dev.ferry.tck.rules;

import static dev.ferry.tck.rig.Expectations.assertMentions;
import static dev.ferry.tck.rig.Expectations.refuses;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferry.DeviceInfo;
import dev.ferry.Ferry;
import dev.ferry.spi.Backend;
import dev.ferry.tck.fork.Applicant;
import dev.ferry.tck.fork.Fork;
import dev.ferry.tck.rig.Crowd;
import dev.ferry.tck.rig.Rig;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Finding backends, and choosing a device. */
final class SelectionRules {
  private static final String UNAVAILABLE = "BackendUnavailableException";

  @Rule("SELECT-1")
  void selectorIgnoresCaseAndSpaces(Rig rig) {
    DeviceInfo info = rig.info();
    String name = info.backend();
    for (String selector :
        List.of(
            name + ":" + info.index(),
            " %s : %s ".formatted(name.toUpperCase(Locale.ROOT), info.index()),
            "there-is-no-such-backend, %s:%s".formatted(name, info.index()))) {
      assertEquals(info.toString(), Ferry.select(selector).toString(), selector);
    }
    refuses(IllegalArgumentException.class, () -> Ferry.select(name + ":first"), "first");
  }

  @Rule("SELECT-1")
  void autoPrefersCudaThenAnyGpuThenCpu(Rig rig) throws Exception {
    assertEquals(
        placed("cuda:0", "cuda:0", "acme:1", "cpu:0", "acme:0", "cpu:0"),
        Fork.run(
            Map.of(),
            List.of(),
            "Acme,Cpu,Cuda|" + Applicant.UNSPOKEN,
            "Acme,Cpu,Cuda|Auto",
            "Acme,Cpu,Driverless|auto",
            "Cpu,Driverless|auto",
            "Acme,Cpu,Driverless|cuda,acme,cpu",
            "Acme,Cpu,Cuda|cpu,cuda"));
  }

  @Rule("SELECT-1")
  void propertyComesBeforeTheVariable(Rig rig) throws Exception {
    Map<String, String> variable = Map.of("FERRY_BACKEND", " CUDA:2");
    String request = "Acme,Cpu,Cuda|" + Applicant.UNSPOKEN;
    assertEquals(placed("cuda:2"), Fork.run(variable, List.of(), request));
    assertEquals(placed("cpu:0"), Fork.run(variable, List.of("-Dferry.backend=cpu"), request));
  }

  private static List<String> placed(String... devices) {
    return Arrays.stream(devices).map(device -> device + " rank 0 of 1").toList();
  }

  @Rule("SELECT-2")
  void unusableSelectionIsExplainedNotReplaced(Rig rig) throws Exception {
    List<String> lines =
        Fork.run(Map.of(), List.of(), "Cpu,Driverless|cuda", "Cpu,Cuda|cdua", "Cpu,Cuda|cuda:4");
    assertEquals(3, lines.size(), lines::toString);
    assertMentions(lines.get(0), UNAVAILABLE, "'cuda'", "there is no driver. Install one", "cpu");
    assertMentions(lines.get(1), UNAVAILABLE, "cdua", "cuda");
    assertMentions(lines.get(2), UNAVAILABLE, "no device 4");
  }

  @Rule("SELECT-3")
  void brokenProvidersLeaveTheOthersAlone(Rig rig) throws Exception {
    String broken = "NoSuchClass,Unmade,Unlinked,Driverless,Cpu|";
    List<String> lines =
        Fork.run(Map.of(), List.of(), broken + "auto", broken + "cpu", broken + "unlinked");
    assertEquals(3, lines.size(), lines::toString);
    assertEquals(placed("cpu:0", "cpu:0"), lines.subList(0, 2));
    assertMentions(lines.get(2), UNAVAILABLE, "no library");
  }

  @Rule("SELECT-3")
  void backendListsItsDevicesQuietly(Rig rig) {
    Backend backend = rig.backend();
    Thread tester = Thread.currentThread();
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    PrintStream out = System.out;
    PrintStream err = System.err;
    List<DeviceInfo> devices;
    try {
      System.setOut(new PrintStream(new Tap(out, tester, printed), true, UTF_8));
      System.setErr(new PrintStream(new Tap(err, tester, printed), true, UTF_8));
      devices = backend.devices();
    } finally {
      System.setOut(out);
      System.setErr(err);
    }
    assertEquals("", printed.toString(UTF_8), "What devices() printed");
    assertEquals(
        rig.info().name(), devices.get(rig.info().index()).name(), "The device, asked again");
  }

  /** Diverts what one thread prints. */
  private static final class Tap extends OutputStream {
    private final OutputStream others;
    private final Thread tapped;
    private final OutputStream diverted;

    Tap(OutputStream others, Thread tapped, OutputStream diverted) {
      this.others = others;
      this.tapped = tapped;
      this.diverted = diverted;
    }

    @Override
    public void write(int b) throws IOException {
      write(new byte[] {(byte) b}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int from, int length) throws IOException {
      (Thread.currentThread() == tapped ? diverted : others).write(bytes, from, length);
    }
  }

  @Rule("SELECT-4")
  void sixRanksShareFourDevices(Rig rig) {
    List<List<String>> launchers =
        List.of(
            List.of("OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"),
            List.of("MPI_LOCALRANKID", "MPI_LOCALNRANKS"),
            List.of("MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_SIZE"),
            List.of("SLURM_LOCALID", "SLURM_STEP_TASKS_PER_NODE"));
    int[] devices = {0, 1, 2, 3, 0, 1};
    int[] subscriptions = {2, 2, 1, 1, 2, 2};
    Crowd.PLATFORM.run(
        6,
        rank -> {
          List<String> variables = launchers.get(rank % launchers.size());
          Map<String, String> environment =
              Map.of(
                  variables.get(0),
                  "" + rank,
                  variables.get(1),
                  "6",
                  "MADE_UP_VISIBLE_DEVICES",
                  "4,5,6,7");
          String line = "cuda:%s rank %s of %s MADE_UP_VISIBLE_DEVICES=4,5,6,7";
          assertEquals(
              List.of(
                  line.formatted(devices[rank], rank, subscriptions[rank]),
                  line.formatted(3, rank, 1)),
              Fork.run(environment, List.of(), "Cuda|cuda", "Cuda|cuda:3"),
              environment::toString);
        });
  }

  @Rule("SELECT-4")
  void malformedRankIsNamed(Rig rig) throws Exception {
    assertMentions(
        Fork.run(Map.of("SLURM_LOCALID", "two"), List.of(), "Cuda|cuda").toString(),
        "IllegalArgumentException",
        "SLURM_LOCALID",
        "two");
  }
}
