package dev.ferry.cli;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ferry.BackendUnavailableException;
import dev.ferry.Ferry;
import dev.ferry.cli.shell.DeviceFacts;
import dev.ferry.tck.runner.Required;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An illegal address fails every CUDA call for as long as its process lives. */
class StickyErrorTest {
  private static final String FUSE = "toy.fuse";

  /** Makes the stand-in fail for good at its 100th call, in the one JVM that finds the fuse. */
  public static final class Saboteur extends ToyBackend {
    public Saboteur() throws Throwable {
      if (Files.deleteIfExists(Path.of(System.getProperty(FUSE)))) {
        Arena arena = Arena.global();
        MemorySegment knob =
            (MemorySegment)
                Linker.nativeLinker()
                    .downcallHandle(
                        SymbolLookup.libraryLookup("libcuda.so.1", arena)
                            .findOrThrow("stand_in_knob"),
                        FunctionDescriptor.of(ADDRESS.withTargetLayout(JAVA_LONG), ADDRESS))
                    .invokeExact(arena.allocateFrom("FAIL_AT"));
        knob.set(JAVA_LONG, 0, 100);
      }
    }
  }

  @Test
  void itFailsOneTestOfTheKit(@TempDir Path scratch) throws Exception {
    try {
      assumeTrue(
          DeviceFacts.of(Ferry.select("cuda:0")).standIn(), "Only the stand-in fails on demand.");
    } catch (BackendUnavailableException e) {
      Required.failOrSkip("cuda", e.getMessage());
    }
    List<String> fuse = List.of("-D" + FUSE + "=" + Files.createFile(scratch.resolve("fuse")));
    Path saboteur = ToyBackend.register(Saboteur.class, scratch);
    Run.process(
            Run.fork(
                scratch,
                fuse,
                "tck",
                "-cp",
                saboteur,
                "--backend=cuda:0",
                "--rule=COPY-1,COPY-2,FILL-1",
                "--reduced"))
        .exits(1)
        .prints("CUDA_ERROR_ILLEGAL_ADDRESS")
        .prints(" passed, 1 failed,");
  }
}
