package dev.ferry.backend.opencl.raw;

import dev.ferry.BackendUnavailableException;
import java.io.File;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Optional;
import org.jocl.CL;

/** Loads the system's OpenCL library, and JOCL's native half. */
public final class Libraries {
  /** Matches the file name of PoCL's main library. */
  static final String POCL = "libpocl\\.so.*";

  private static final String NVIDIA = "libnvidia-opencl.so.1";
  private static final String TEMP_FOLDER = "java.io.tmpdir";
  private static final String SYSTEM = System.getProperty("os.name", "");

  private Libraries() {}

  /**
   * Makes JOCL and {@link Downcalls} ready for use.
   *
   * @throws BackendUnavailableException if either library is missing or cannot be loaded
   */
  public static void load() {
    symbol("clEnqueueFillBuffer");
    // The property belongs to the whole JVM, and the CUDA backend borrows it under the same lock.
    synchronized (System.getProperties()) {
      loadJocl(System.getProperty(TEMP_FOLDER));
    }
    if (isLinux()) {
      // The loader starts each driver in the call that loads it, too soon for what follows.
      DriverFiles.libraries(System.getenv()).stream()
          .filter(library -> library.contains("libpocl"))
          .forEach(Libraries::tryLoad);
      SignalHandlers.protect();
    }
  }

  /** Returns the sentence that tells how to get an OpenCL driver on this system. */
  public static String installAdvice() {
    if (hidesNvidia()) {
      return nvidiaAdvice();
    }
    return isLinux()
        ? "Install your GPU's OpenCL driver, or PoCL for the CPU: apt-get install pocl-opencl-icd"
        : "Install your GPU's OpenCL driver";
  }

  /** Returns how to add NVIDIA's driver, if it is left out and the user did not choose that. */
  public static Optional<String> overlookedDriver() {
    return !DriverFiles.areChosen(System.getenv()) && hidesNvidia()
        ? Optional.of(nvidiaAdvice())
        : Optional.empty();
  }

  /** Containers are often given NVIDIA's libraries, but not the file that registers this one. */
  private static boolean hidesNvidia() {
    return isLinux()
        && DriverFiles.libraries(System.getenv()).stream()
            .noneMatch(library -> library.contains("libnvidia-opencl"))
        && tryLoad(NVIDIA);
  }

  private static String nvidiaAdvice() {
    return ("NVIDIA's OpenCL library is installed, but no ICD file names it. Write the line %s"
            + " into %s/nvidia.icd, or into nvidia.icd in any folder that OCL_ICD_VENDORS names")
        .formatted(NVIDIA, DriverFiles.FOLDER);
  }

  private static boolean tryLoad(String library) {
    try {
      SymbolLookup.libraryLookup(library, Arena.global());
      return true;
    } catch (IllegalArgumentException _) {
      return false;
    }
  }

  static boolean isLinux() {
    return SYSTEM.startsWith("Linux");
  }

  /** Returns whether the OpenCL library has a function. */
  public static boolean has(String name) {
    return library().find(name).isPresent();
  }

  static MemorySegment symbol(String name) {
    return library()
        .find(name)
        .orElseThrow(
            () ->
                new BackendUnavailableException(
                    "%s lacks %s, which is part of OpenCL 1.2. %s"
                        .formatted(fileName(), name, installAdvice())));
  }

  /** Returns the OpenCL library that JOCL chooses too. */
  private static SymbolLookup library() {
    String file = fileName();
    try {
      return SymbolLookup.libraryLookup(file, Arena.global());
    } catch (IllegalArgumentException e) {
      String advice =
          hidesNvidia()
              ? "Install the loader: apt-get install ocl-icd-libopencl1. " + nvidiaAdvice()
              : installAdvice();
      throw new BackendUnavailableException(file + " was not found. " + advice, e);
    } catch (IllegalCallerException e) {
      throw new BackendUnavailableException(
          "it has no native access. Start Java with --enable-native-access="
              + (Libraries.class.getModule().isNamed()
                  ? "dev.ferry.backend.opencl,jocl"
                  : "ALL-UNNAMED"),
          e);
    }
  }

  private static String fileName() {
    if (SYSTEM.startsWith("Windows")) {
      return "OpenCL.dll";
    }
    return SYSTEM.startsWith("Mac")
        ? "/System/Library/Frameworks/OpenCL.framework/Versions/Current/OpenCL"
        : "libOpenCL.so.1";
  }

  /**
   * JOCL unpacks to a fixed name in the temp folder and loads whatever is there, even a file that
   * another JVM is still writing. So it is shown a private folder while it initialises.
   */
  private static void loadJocl(String tempFolder) {
    Path folder;
    try {
      folder = Files.createTempDirectory(Path.of(tempFolder), "ferry-opencl").toAbsolutePath();
    } catch (IOException | InvalidPathException e) {
      throw new BackendUnavailableException(
          "JOCL cannot be unpacked into the temp folder '%s'. Set -D%s to a writable folder"
              .formatted(tempFolder, TEMP_FOLDER),
          e);
    }
    System.setProperty(TEMP_FOLDER, folder.toString());
    try {
      Class.forName(CL.class.getName(), true, CL.class.getClassLoader());
    } catch (ClassNotFoundException | LinkageError e) {
      throw new BackendUnavailableException(
          ("JOCL's native library did not load on %s %s from the temp folder '%s'. If that folder"
                  + " is full or forbids programs, set -D%s to another")
              .formatted(SYSTEM, System.getProperty("os.arch"), tempFolder, TEMP_FOLDER),
          e);
    } finally {
      System.setProperty(TEMP_FOLDER, tempFolder);
      remove(folder.toFile());
    }
  }

  /** Windows keeps a loaded library's file, so failing to remove it is no error. */
  private static void remove(File folder) {
    File[] libraries = folder.listFiles((_, name) -> name.contains("JOCL"));
    if (libraries != null) {
      for (File library : libraries) {
        library.delete();
      }
    }
    folder.delete();
  }
}
