package dev.ferry.backend.opencl.raw;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Finds the drivers that Linux's OpenCL loader will load, without starting them. */
final class DriverFiles {
  static final String FOLDER = "/etc/OpenCL/vendors";

  private DriverFiles() {}

  /** Returns the libraries that the ICD files and the loader's variables name. */
  static List<String> libraries(Map<String, String> environment) {
    String folder = valueOr(environment, "OPENCL_VENDOR_PATH", FOLDER);
    String vendors = valueOr(environment, "OCL_ICD_VENDORS", folder);
    File[] files = new File(vendors).listFiles((_, name) -> name.endsWith(".icd"));
    Stream<String> named;
    if (files != null) {
      named = Stream.of(files).map(DriverFiles::read);
    } else if (vendors.endsWith(".icd")) {
      File inFolder = new File(folder, vendors);
      named = Stream.of(read(inFolder.isFile() ? inFolder : new File(vendors)));
    } else {
      named = Stream.of(vendors);
    }
    return Stream.concat(
            named, Stream.of(environment.getOrDefault("OCL_ICD_FILENAMES", "").split(":", -1)))
        .filter(library -> !library.isEmpty())
        .toList();
  }

  /** Returns whether the user has told the loader which drivers to load. */
  static boolean areChosen(Map<String, String> environment) {
    return Stream.of("OPENCL_VENDOR_PATH", "OCL_ICD_VENDORS")
        .anyMatch(variable -> !valueOr(environment, variable, "").isEmpty());
  }

  private static String valueOr(Map<String, String> environment, String name, String ifUnset) {
    String value = environment.getOrDefault(name, "");
    return value.isEmpty() ? ifUnset : value;
  }

  private static String read(File file) {
    try {
      return Files.readString(file.toPath()).strip();
    } catch (IOException _) {
      // The loader passes over it too.
      return "";
    }
  }
}
