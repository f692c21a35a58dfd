package dev.ferry.mpi;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferry.tck.fork.Transcript;
import dev.ferry.tck.runner.Required;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Holds each ABI's values to the real header. */
class AbiTest {
  private static final String MPICH =
      System.getenv().getOrDefault("MPICH_HOME", "/opt/ferry-mpich");

  @ParameterizedTest
  @EnumSource
  void theValuesAreThoseOfTheHeader(Abi abi, @TempDir Path folder) throws Exception {
    String program = folder.resolve("abi").toString();
    build(abi, program);
    List<String> expected = new ArrayList<>();
    for (Abi.Handle handle : Abi.Handle.values()) {
      AtomicReference<String> symbol = new AtomicReference<>();
      long value = abi.valueOf(handle, name -> symbol.compareAndSet(null, name) ? 0 : 1);
      expected.add(handle + " " + (symbol.get() == null ? value : symbol.get()));
    }
    expected.add("handles " + abi.handleBytes + " " + abi.handleBytes);
    expected.add("STATUS_IGNORE " + abi.statusIgnore);
    expected.add("THREAD_SERIALIZED " + abi.threadSerialized);
    expected.addAll(List.of("SUCCESS 0", "text fits 1"));
    assertEquals(expected, Transcript.of(new ProcessBuilder(program)).lines());
  }

  private static void build(Abi abi, String program) throws Exception {
    String compiler =
        switch (abi) {
          case OPEN_MPI -> "mpicc.openmpi";
          case MPICH -> MPICH + "/bin/mpicc";
          case STANDARD -> MPICH + "/bin/mpicc_abi";
        };
    String advice =
        " Install it: apt-get install g++ libopenmpi-dev; micromamba create -p %s -c conda-forge mpich=5.0.2"
            .formatted(MPICH);
    ProcessBuilder version = withGcc(compiler, "-E", "-include", "mpi.h", "-x", "c", "/dev/null");
    try {
      if (Transcript.of(version).status() != 0) {
        Required.failOrSkip("mpi", compiler + " has no compiler or no mpi.h." + advice);
      }
    } catch (IOException e) {
      Required.failOrSkip("mpi", compiler + " was not found." + advice);
    }
    String textBytes = "-DTEXT_BYTES=" + Abi.TEXT_BYTES;
    Transcript.of(withGcc(compiler, textBytes, "src/test/c/abi.c", "-o", program)).success();
  }

  /** Conda's wrappers would look for conda's own compiler. */
  private static ProcessBuilder withGcc(String... command) {
    ProcessBuilder process = new ProcessBuilder(command);
    process.environment().put("MPICH_CC", "gcc");
    return process;
  }
}
