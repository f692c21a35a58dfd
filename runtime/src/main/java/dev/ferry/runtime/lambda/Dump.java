package dev.ferry.runtime.lambda;

import com.google.common.collect.MapMaker;
import com.google.common.hash.Hashing;
import dev.ferry.compiler.ir.Program;
import dev.ferry.compiler.jvm.HostProgram;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Optional;
import java.util.Set;

/** Writes what the compiler makes into the folder that {@code ferry.dump} names, if it is set. */
final class Dump {
  private final Optional<Path> folder;
  private final Set<Program> written =
      Collections.newSetFromMap(new MapMaker().weakKeys().makeMap());

  Dump() {
    String name = System.getProperty("ferry.dump", "").strip();
    folder = name.isEmpty() ? Optional.empty() : Optional.of(Path.of(name));
  }

  /**
   * Returns a target that writes the IR of each new program, and then loads it on {@code target}.
   */
  Target around(Target target) {
    if (folder.isEmpty()) {
      return target;
    }
    return program -> {
      if (written.add(program)) {
        write(program, ".ir", program.toString().getBytes(StandardCharsets.UTF_8));
        if (target instanceof HostTarget) {
          write(program, ".class", HostProgram.classFile(program));
        }
      }
      return target.load(program);
    };
  }

  void writeC(Program program, String source) {
    if (folder.isPresent()) {
      write(program, ".c", source.getBytes(StandardCharsets.UTF_8));
    }
  }

  /** One line may hold several programs, so a file's name also has a hash of the IR. */
  private void write(Program program, String ending, byte[] content) {
    String hash =
        Hashing.sha256().hashUnencodedChars(program.toString()).toString().substring(0, 8);
    String name = program.name().replaceAll("[^\\w.]", "-") + "-" + hash + ending;
    try {
      Path file = Files.createDirectories(folder.orElseThrow()).resolve(name);
      Files.write(file, content);
    } catch (IOException e) {
      System.getLogger("dev.ferry")
          .log(
              Level.WARNING,
              "ferry.dump is '" + folder.orElseThrow() + "', which cannot be written: " + e);
    }
  }
}
