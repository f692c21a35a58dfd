package dev.ferry.runtime;

import static dev.ferry.DataType.INT32;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.gson.GsonBuilder;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.Strictness;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.HostArray;
import dev.ferry.Profile;
import dev.ferry.runtime.LateBackend.Talent;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProfileTest {
  private final LateBackend backend = new LateBackend(Talent.STRIDED_ANYWHERE, 1 << 20);
  private final Device device = backend.open();
  private final DeviceArray<Integer> weights = device.allocate(INT32, 100).named("weights");
  private final HostArray<Integer> host = HostArray.of(new int[100]);
  @TempDir Path folder;

  @AfterEach
  void close() {
    weights.close();
    device.close();
  }

  private List<JsonObject> trace(Profile profile, String phase) throws IOException {
    Path file = folder.resolve("trace.json");
    profile.writeTrace(file);
    return new GsonBuilder()
            .setStrictness(Strictness.STRICT)
            .create()
            .fromJson(Files.readString(file), JsonObject.class)
            .getAsJsonArray("traceEvents")
            .asList()
            .stream()
            .map(JsonElement::getAsJsonObject)
            .filter(event -> event.get("ph").getAsString().equals(phase))
            .toList();
  }

  @Test
  void totalsAreByActivityAndNameAndCoverOnlyWhatWasCalledMeanwhile() {
    device.defaultStream().fill(weights, 1);
    Profile profile = device.startProfile();
    assertThrows(IllegalStateException.class, device::startProfile);
    device.uploadStream().copy(host, weights);
    device.uploadStream().copy(host.subBuffer(0, 10), weights.subBuffer(5, 10));
    device.computeStream().copy(weights.subBuffer(0, 3), weights.subBuffer(50, 3).named("halo"));
    device.downloadStream().copy(weights, host);
    device.defaultStream().fill(host.named("scratch"), 2);
    profile.close();
    device.defaultStream().fill(weights, 3);
    close();

    assertEquals(
        Set.of(
            "UPLOAD weights 2 440",
            "DEVICE_COPY halo 1 12",
            "DOWNLOAD weights 1 400",
            "FILL scratch 1 400"),
        profile.entries().stream()
            .map(
                entry ->
                    entry.activity()
                        + " "
                        + entry.name()
                        + " "
                        + entry.count()
                        + " "
                        + entry.bytes())
            .collect(Collectors.toSet()));
    assertTrue(
        profile
            .table()
            .lines()
            .anyMatch(line -> line.matches("upload +2 +440 +[\\d.]+ +[\\d.]+  weights")),
        profile.table());
  }

  @Test
  void theTraceHasOneLaneAStreamAndAnyNameStaysText() throws IOException {
    String name = "\"}],\\ </script>\n\u0000\u2028\ud83d\ude00";
    try (Profile profile = device.startProfile()) {
      device.newStream(name).fill(weights.named(name), 1);
      device.newStream(name).fill(weights.named("half a pair \ud83d"), 2);

      List<JsonObject> spans = trace(profile, "X");
      assertEquals(
          Set.of(name, "half a pair ?"),
          spans.stream().map(span -> span.get("name").getAsString()).collect(Collectors.toSet()));
      Map<JsonElement, String> lanes =
          trace(profile, "M").stream()
              .collect(
                  Collectors.toMap(
                      lane -> lane.get("tid"),
                      lane -> lane.getAsJsonObject("args").get("name").getAsString()));
      assertEquals(
          List.of(name, name),
          spans.stream().map(span -> span.get("tid")).distinct().map(lanes::get).toList());
      assertEquals(3, profile.table().lines().count());
    }
  }

  @Test
  void memoryIsBoundedButTheTotalsCountEverything() throws IOException {
    try (Profile profile = device.startProfile()) {
      for (int i = 0; i < 101_000; i++) {
        device.defaultStream().fill(host.named("array " + i), i);
      }
      assertEquals(1001, profile.entries().size());
      assertEquals(101_000, profile.entries().stream().mapToLong(Profile.Entry::count).sum());
      assertEquals(100_000, trace(profile, "X").size());
    }
  }

  @Test
  void aClosedProfileCostsNoMarker() {
    device.startProfile().close();
    long markers = backend.markers;
    device.defaultStream().fill(weights, 1);
    assertEquals(markers, backend.markers);
  }

  @Test
  void copiesAllocationsAndWaitsAreFlightRecorderEvents() throws IOException {
    Path file = folder.resolve("ferry.jfr");
    try (Recording recording = new Recording()) {
      recording.start();
      device.allocatePinned(INT32, 7).close();
      device.downloadStream().copy(weights, host);
      recording.dump(file);
    }
    Map<String, RecordedEvent> events =
        RecordingFile.readAllEvents(file).stream()
            .collect(
                Collectors.toMap(
                    event -> event.getEventType().getName(), event -> event, (a, _) -> a));
    assertEquals(28, events.get("dev.ferry.Allocation").getLong("bytes"));
    assertEquals("weights", events.get("dev.ferry.Copy").getString("source"));
    assertEquals("DOWNLOAD", events.get("dev.ferry.Copy").getString("direction"));
    assertEquals("download", events.get("dev.ferry.Wait").getString("stream"));
  }
}
