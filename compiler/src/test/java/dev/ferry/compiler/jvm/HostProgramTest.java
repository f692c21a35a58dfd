package dev.ferry.compiler.jvm;

import static org.junit.jupiter.api.Assertions.assertNull;

import dev.ferry.compiler.ir.Element;
import dev.ferry.compiler.ir.Program;
import dev.ferry.compiler.ir.Value;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import org.junit.jupiter.api.Test;

/** What a loaded program keeps alive, and what keeps it alive. */
class HostProgramTest {
  private static Program countUp() {
    Launch launch = new Launch(1);
    Value i = launch.item.getFirst();
    launch.store(launch.array(Element.LONG, 1), i, i);
    return launch.finish();
  }

  private static void assertCollected(WeakReference<?> reference) {
    for (int attempt = 0; attempt < 5 && reference.get() != null; attempt++) {
      System.gc();
    }
    assertNull(reference.get());
  }

  @Test
  void itDoesNotKeepItsProgram() {
    Program program = countUp();
    HostProgram host = HostProgram.of(program, Launch.MEMORY);
    WeakReference<Program> weak = new WeakReference<>(program);
    program = null;

    assertCollected(weak);

    Reference.reachabilityFence(host);
  }

  @Test
  void itsClassIsUnloadedWithIt() {
    assertCollected(
        new WeakReference<>(HostProgram.of(countUp(), Launch.MEMORY).addVectors()[0].getClass()));
  }
}
