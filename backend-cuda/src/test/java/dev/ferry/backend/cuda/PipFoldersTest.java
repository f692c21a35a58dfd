package dev.ferry.backend.cuda;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PipFoldersTest {
  @TempDir Path temp;

  @ParameterizedTest
  @CsvSource({
    "VIRTUAL_ENV,  env,     env/lib/python3.12/site-packages/nvidia/cu13",
    "CONDA_PREFIX, env,     env/lib64/python3.9/site-packages/nvidia/cuda_nvrtc",
    "PYTHONPATH,   target,  target/nvidia/cuda_nvrtc",
    "HOME,         home,    home/.local/lib/python3.11/site-packages/nvidia/cu13",
    "PATH,         usr/bin, usr/lib/python3/dist-packages/nvidia/cuda_nvrtc",
    "PATH,         Python,  Python/Lib/site-packages/nvidia/cuda_nvrtc"
  })
  void findsThePackageThrough(String variable, String value, String folder) throws IOException {
    File expected = Files.createDirectories(temp.resolve(folder)).toFile();
    String entries = temp.resolve("absent/bin") + File.pathSeparator + temp.resolve(value);
    assertEquals(List.of(expected), PipFolders.of(Map.of(variable, entries)).toList());
  }

  @Test
  void passesOverARelativeEntry() throws IOException {
    Files.createDirectories(temp.resolve("nvidia/cu13"));
    String relative = Path.of("").toAbsolutePath().relativize(temp).toString();
    assertEquals(1, PipFolders.within(new File(relative)).count());
    assertEquals(List.of(), PipFolders.of(Map.of("PYTHONPATH", relative)).toList());
  }
}
