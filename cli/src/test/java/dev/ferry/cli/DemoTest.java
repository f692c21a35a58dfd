package dev.ferry.cli;

import static org.junit.jupiter.api.Assertions.assertNotNull;

import dev.ferry.Device;
import dev.ferry.Ferry;
import dev.ferry.examples.HeatDiffusion;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DemoTest {
  @Test
  void printsTheExamplesDigestAndWritesItsPicture(@TempDir Path scratch) throws IOException {
    Path folder = scratch.resolve("new/folder");
    try (Device device = Ferry.open("cpu")) {
      Run.of("Demo", "--size", "40", "--STEPS=7", "--out", folder)
          .exits(0)
          .prints(HeatDiffusion.run(List.of(device), 40, 7, scratch).digest());
    }
    assertNotNull(ImageIO.read(folder.resolve("heat.png").toFile()));
  }
}
