package dev.ferry.backend.cuda;

import java.io.File;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Finds the first installed NVRTC whose code a GPU and its driver can run. */
final class NvrtcSearch {
  static final String PROPERTY = "ferry.cuda.nvrtc";

  private static final List<Integer> MAJORS = List.of(13, 12);
  private static final List<String> TOOLKIT_VARIABLES =
      List.of("CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX");
  private static final List<String> LIBRARY_FOLDERS =
      List.of(".", "lib64", "lib", "bin", "bin/x64", "bin/x86_64", "Library/bin");
  private static final Map<String, Optional<Nvrtc>> LOADED = new ConcurrentHashMap<>();

  private NvrtcSearch() {}

  /**
   * Returns the compiler for {@code gpu}.
   *
   * @throws UnsupportedOperationException with one line on why there is none, and what to do
   */
  static Nvrtc find(Gpu gpu) {
    String named = System.getProperty(PROPERTY, "").strip();
    Set<String> objections = new LinkedHashSet<>();
    for (String library : named.isEmpty() ? usualPlaces() : namedPlaces(new File(named))) {
      Nvrtc nvrtc = LOADED.computeIfAbsent(library, NvrtcSearch::load).orElse(null);
      if (nvrtc != null) {
        Optional<String> objection = nvrtc.objection(gpu.driverVersion(), gpu.architecture());
        if (objection.isEmpty()) {
          return nvrtc;
        }
        objections.add(objection.get());
      }
    }
    String remedy = "set -D" + PROPERTY + " to its library or folder.";
    if (!objections.isEmpty()) {
      throw new UnsupportedOperationException(
          String.join("; ", objections) + ". Install NVRTC 12, and " + remedy);
    }
    throw new UnsupportedOperationException(
        named.isEmpty()
            ? "NVRTC 12 or 13 was not found. Install the CUDA toolkit's NVRTC, or " + remedy
            : "%s is '%s', where NVRTC 12 or 13 could not be loaded. Correct or unset it."
                .formatted(PROPERTY, named));
  }

  private static List<String> usualPlaces() {
    List<String> libraries = new ArrayList<>();
    TOOLKIT_VARIABLES.stream()
        .map(System::getenv)
        .filter(value -> value != null && !value.isBlank())
        .forEach(toolkit -> libraries.addAll(within(new File(toolkit))));
    MAJORS.forEach(major -> libraries.add(Platform.nvrtcLibrary(major)));
    if (!Platform.WINDOWS) {
      libraries.addAll(within(new File("/usr/local/cuda")));
      libraries.addAll(within(new File("/opt/cuda")));
      File[] versioned = new File("/usr/local").listFiles((_, name) -> name.startsWith("cuda-"));
      Stream.of(Objects.requireNonNullElse(versioned, new File[0]))
          .sorted((one, other) -> other.compareTo(one))
          .forEach(toolkit -> libraries.addAll(within(toolkit)));
    }
    PipFolders.of(System.getenv()).forEach(folder -> libraries.addAll(within(folder)));
    return libraries;
  }

  private static List<String> namedPlaces(File named) {
    return Stream.concat(Stream.of(named), PipFolders.within(named))
        .flatMap(place -> within(place).stream())
        .toList();
  }

  /** Lists the libraries in a place that may be a toolkit, its library folder, or the library. */
  private static List<String> within(File place) {
    Stream<File> inside =
        MAJORS.stream()
            .map(Platform::nvrtcLibrary)
            .flatMap(name -> LIBRARY_FOLDERS.stream().map(in -> new File(place, in + "/" + name)));
    return Stream.concat(Stream.of(place), inside)
        .filter(File::isFile)
        .map(File::getAbsolutePath)
        .toList();
  }

  private static Optional<Nvrtc> load(String library) {
    try {
      Optional<Nvrtc> loaded = Platform.load(library).map(Nvrtc::new);
      // NVRTC opens this by its bare name, which fails off the library path unless it is loaded.
      loaded
          .map(nvrtc -> Platform.nvrtcBuiltinsLibrary(nvrtc.version()))
          .ifPresent(
              name -> Platform.load(new File(new File(library).getParent(), name).getPath()));
      return loaded.filter(nvrtc -> nvrtc.version().major() >= MAJORS.getLast());
    } catch (NoSuchElementException e) {
      return Optional.empty(); // some other library
    }
  }
}
