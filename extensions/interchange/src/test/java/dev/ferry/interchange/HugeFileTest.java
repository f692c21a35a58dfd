package dev.ferry.interchange;

import static dev.ferry.DataType.INT64;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.Ferry;
import dev.ferry.Stream;
import dev.ferry.tck.fork.Jvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Files above 2 GiB, in a process that holds little but the device array and one window. */
@EnabledOnOs(OS.LINUX)
@EnabledIfSystemProperty(named = "ferry.tck.thorough", matches = "true")
class HugeFileTest {
  private static final long LENGTH = (1L << 28) + 1001;
  private static final long SPARE_BYTES = 300 << 20;

  @Test
  void hugeFilesNeedBoundedHostMemory(@TempDir Path folder) throws Exception {
    List<String> lines =
        Jvm.fresh()
            .options("-Xmx64m", "-XX:TieredStopAtLevel=4")
            .run(HugeFileTest.class, folder.resolve("huge").toString())
            .lines();
    assertEquals(List.of("NPY 0", "NPZ 0", "SAFETENSORS 0"), lines.subList(0, 3));
    long peak = 1024 * Long.parseLong(lines.get(3).replaceAll("\\D", ""));
    assertTrue(peak < LENGTH * Long.BYTES + RawArray.WINDOW_BYTES + SPARE_BYTES, lines.get(3));
  }

  /** Prints how many elements each format got wrong, and then the peak of resident memory. */
  @SuppressWarnings("unchecked")
  public static void main(String[] arguments) throws IOException {
    Path file = Path.of(arguments[0]);
    try (Device device = Ferry.open("cpu")) {
      Stream stream = device.defaultStream();
      DeviceArray<Long> first = device.allocate(INT64, LENGTH);
      stream.forEach(LENGTH, i -> first.set(i, 3 * i + 1));
      DeviceArray<Long> array = first;
      for (Format format : List.of(Format.NPY, Format.NPZ, Format.SAFETENSORS)) {
        format.write(stream, array, file);
        array.close();
        device.trim();
        DeviceArray<Long> read = (DeviceArray<Long>) format.read(stream, file);
        Files.delete(file);
        long wrong = stream.reduce(LENGTH, i -> read.get(i) == 3 * i + 1 ? 0L : 1L, 0L, Long::sum);
        System.out.println(format + " " + wrong);
        array = read;
      }
      array.close();
    }
    Files.readAllLines(Path.of("/proc/self/status")).stream()
        .filter(line -> line.startsWith("VmHWM"))
        .forEach(System.out::println);
  }
}
