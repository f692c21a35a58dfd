package dev.ferry.runtime;

import static dev.ferry.DataType.INT8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.HostArray;
import dev.ferry.Stream;
import dev.ferry.runtime.LateBackend.Talent;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** When the runtime makes fences, seen on a driver that runs nothing until one is awaited. */
class FencesTest {
  private final LateBackend backend = new LateBackend(Talent.HOST, 1 << 30);
  @AutoClose private final Device device = backend.open();

  @Test
  void aFollowerOfALargeOperationDoesNotWaitForTheNextOneToo() {
    Stream upload = device.uploadStream();
    Stream download = device.downloadStream();
    try (DeviceArray<Byte> first = device.allocate(INT8, 1 << 20);
        DeviceArray<Byte> second = device.allocate(INT8, 1 << 20)) {
      upload.fill(first, (byte) 1);
      upload.fill(second, (byte) 2);
      byte[] seen = new byte[1];
      download.copy(first.subBuffer(7, 1), HostArray.of(seen));
      assertEquals(1, seen[0]);
      assertEquals(1, backend.commands - backend.finished, "commands that have not run");
    }
  }

  @Test
  void copiesThatAlternateBetweenStreamsAskAboutFewOfTheirFences() {
    List<Stream> streams = List.of(device.uploadStream(), device.downloadStream());
    try (DeviceArray<Byte> first = device.copyOf(HostArray.of(new byte[] {7}));
        DeviceArray<Byte> second = device.allocate(INT8, 1)) {
      for (int i = 0; i < 2000; i++) {
        streams.get(i % 2).copy(i % 2 == 0 ? first : second, i % 2 == 0 ? second : first);
      }
      assertTrue(backend.finished > 1000, backend.finished + " were seen to finish");
      assertTrue(backend.questions < 2000 / 2, backend.questions + " questions");
      assertEquals((byte) 7, second.get(0));
    }
  }

  @Test
  void operationsThatTheHostDoesAreNotRememberedForEver() {
    Stream stream = device.defaultStream();
    try (DeviceArray<Byte> queued = device.allocate(INT8, 16);
        DeviceArray<Byte> direct = device.allocate(INT8, 2)) {
      stream.fill(queued, (byte) 1);
      HostArray<Byte> plain = HostArray.of(new byte[1]);
      for (int i = 0; i < 20_000; i++) {
        stream.copy(direct.subBuffer(i % 2, 1), plain);
      }
      assertEquals(backend.commands, backend.finished, "the fill in front was seen to finish");
      assertTrue(backend.markers <= 2, backend.markers + " markers");
    }
  }
}
