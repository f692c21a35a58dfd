package dev.ferry.backend.cuda;

import static dev.ferry.spi.CDialect.CUDA_C;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.ferry.Kernel;
import dev.ferry.Kernel.Parameter;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/**
 * A kernel's whole source, whose entry point loops over the items.
 *
 * @param entry the kernel's name in the source: a hash of the source, never the user's text
 */
record KernelSource(String entry, String text) {
  private static final String DUMP_VARIABLE = "FERRY_CUDA_DUMP";

  static KernelSource of(Kernel kernel) {
    String hash = Hashing.sha256().hashString(text(kernel, ""), UTF_8).toString();
    String entry = "ferry_" + hash.substring(0, 24);
    return new KernelSource(entry, text(kernel, entry));
  }

  private static String text(Kernel kernel, String entry) {
    StringBuilder declared = new StringBuilder();
    StringBuilder passed = new StringBuilder();
    int count = 0;
    for (Parameter parameter : kernel.parameters()) {
      declared.append(", ").append(CUDA_C.typeOf(parameter)).append(" ferry_").append(count);
      passed.append(", ferry_").append(count++);
    }
    return CUDA_C.source(
        kernel,
        """
        extern "C" __global__ void %s(uint64_t ferry_count%s) {
          const uint64_t step = (uint64_t) gridDim.x * blockDim.x;
          for (uint64_t i = (uint64_t) blockIdx.x * blockDim.x + threadIdx.x; i < ferry_count; i += step)
            ferry_item((int64_t) i%s);
        }
        """
            .formatted(entry, declared, passed));
  }

  String fileName() {
    return entry + ".cu";
  }

  /** Writes the source into the folder that the user names, to match with a profiler's names. */
  void dumpIfAsked() {
    String folder = System.getenv().getOrDefault(DUMP_VARIABLE, "");
    if (folder.isBlank()) {
      return;
    }
    try {
      // Other processes may be reading or writing the same file.
      Path draft = Files.createTempFile(Files.createDirectories(Path.of(folder)), entry, ".draft");
      Files.write(draft, text.getBytes(UTF_8));
      Files.move(draft, draft.resolveSibling(fileName()), StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException | InvalidPathException e) {
      System.getLogger("dev.ferry")
          .log(
              Level.WARNING, DUMP_VARIABLE + " is '" + folder + "', which cannot be written: " + e);
    }
  }
}
