package dev.ferry.backend.cuda;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Splitter;
import java.io.File;
import java.util.Comparator;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Where pip puts NVIDIA's libraries. On a machine set up for PyTorch, NVRTC is often only there.
 */
final class PipFolders {
  private PipFolders() {}

  /** Lists the packages of each Python that an environment points to, the active one's first. */
  static Stream<File> of(Map<String, String> environment) {
    Stream<File> named =
        Stream.of("VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH")
            .flatMap(variable -> entries(environment, variable));
    Stream<File> personal = entries(environment, "HOME").map(home -> new File(home, ".local"));
    // A Python's program is in its folder on Windows, and one level down elsewhere.
    Stream<File> programs =
        entries(environment, "PATH")
            .flatMap(bin -> Stream.of(bin, requireNonNullElse(bin.getParentFile(), bin)));
    return Stream.of(named, personal, programs)
        .flatMap(places -> places)
        .distinct()
        .flatMap(PipFolders::within);
  }

  /** Lists NVRTC's packages in a place that may be a Python's prefix or its site-packages. */
  static Stream<File> within(File place) {
    Stream<File> versions = Stream.of("lib", "lib64").flatMap(lib -> pythons(new File(place, lib)));
    Stream<File> sites =
        Stream.concat(versions, Stream.of(new File(place, "Lib")))
            .flatMap(in -> Stream.of(new File(in, "site-packages"), new File(in, "dist-packages")));
    return Stream.concat(Stream.of(place), sites)
        .flatMap(
            site -> Stream.of(new File(site, "nvidia/cu13"), new File(site, "nvidia/cuda_nvrtc")))
        .filter(File::isDirectory);
  }

  private static Stream<File> pythons(File lib) {
    File[] found = lib.listFiles((_, name) -> name.startsWith("python3"));
    return Stream.of(requireNonNullElse(found, new File[0])).sorted(Comparator.reverseOrder());
  }

  /** A relative entry is passed over, so that the working directory chooses no code to load. */
  private static Stream<File> entries(Map<String, String> environment, String variable) {
    return Splitter.on(File.pathSeparator)
        .splitToStream(environment.getOrDefault(variable, ""))
        .map(File::new)
        .filter(File::isAbsolute);
  }
}
