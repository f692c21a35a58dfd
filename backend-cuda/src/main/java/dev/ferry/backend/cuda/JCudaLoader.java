package dev.ferry.backend.cuda;

import dev.ferry.BackendUnavailableException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import jcuda.JCudaVersion;
import jcuda.LibUtils;
import jcuda.driver.JCudaDriver;

/**
 * Loads JCuda's native library from a private folder. Left alone, JCuda unpacks it to one name in
 * the shared temp folder, where JVMs race and anyone may have put a file, and it cannot find the
 * library on the module path.
 */
final class JCudaLoader {
  private static final String TEMP = "java.io.tmpdir";

  private JCudaLoader() {}

  static String libraryName() {
    return LibUtils.createLibraryFileName(
        LibUtils.createPlatformLibraryName("JCudaDriver-" + JCudaVersion.get()));
  }

  static void load() {
    String name = libraryName();
    // The OpenCL backend swaps the same property under the same lock.
    synchronized (System.getProperties()) {
      String temp = System.getProperty(TEMP);
      try {
        Path folder = Files.createTempDirectory(Path.of(temp), "ferry-cuda-");
        Path library = folder.resolve(name).toAbsolutePath();
        try {
          boolean unpacked = unpack(name, library);
          System.setProperty(TEMP, folder.toAbsolutePath().toString());
          initialize(library, unpacked);
        } finally {
          System.setProperty(TEMP, temp);
          // Linux keeps a loaded library alive without its name. Windows refuses, and keeps both.
          if (library.toFile().delete() || !Files.exists(library)) {
            folder.toFile().delete();
          }
        }
      } catch (IOException | InvalidPathException e) {
        throw new BackendUnavailableException(
            "JCuda could not be unpacked into '%s' (%s). Set -D%s to a folder that you can write."
                .formatted(temp, e, TEMP),
            e);
      }
    }
  }

  private static boolean unpack(String name, Path library) throws IOException {
    try (InputStream bytes =
        JCudaDriver.class.getClassLoader().getResourceAsStream("lib/" + name)) {
      if (bytes != null) {
        Files.copy(bytes, library);
      }
      return bytes != null;
    }
  }

  /** Even with nothing unpacked, JCuda may find a build of the user's on java.library.path. */
  private static void initialize(Path library, boolean unpacked) {
    try {
      Class.forName(JCudaDriver.class.getName(), true, JCudaDriver.class.getClassLoader());
    } catch (ClassNotFoundException | LinkageError e) {
      throw new BackendUnavailableException(
          unpacked
              ? "%s could not be loaded. If its folder is mounted noexec, set -D%s to another."
                  .formatted(library, TEMP)
              : ("%s was not found. Add org.jcuda:jcuda-natives for this platform; there is one"
                      + " for Linux and one for Windows, on x86-64.")
                  .formatted(library.getFileName()),
          e);
    }
  }
}
