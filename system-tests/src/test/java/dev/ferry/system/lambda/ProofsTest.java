package dev.ferry.system.lambda;

import static dev.ferry.tck.rig.Expectations.assertMentions;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.EnumMultiset;
import com.google.common.collect.Multiset;
import dev.ferry.Device;
import dev.ferry.system.Run;
import dev.ferry.system.watch.Target;
import dev.ferry.tck.lambda.Trial;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A launch fails if and only if plain Java meets a bad index (LAMBDA-4). So the host's proofs drop
 * no check that is needed, and call no right index wrong. They are the same for every backend.
 */
@Tag("seeded")
class ProofsTest {
  private static final int KERNELS = Integer.getInteger("kernels", Run.times(60, 300, 300));
  private static final int LAUNCHES = 20;

  private enum Ending {
    RIGHT,
    AT_THE_CALL,
    ON_THE_DEVICE
  }

  private @TempDir Path folder;

  @Test
  void nearMissesAreCaughtAndNothingElse() throws Exception {
    RandomGenerator random = new SplittableRandom(Run.SEED);
    Map<String, String> sources = new HashMap<>();
    for (int k = 0; k < KERNELS; k++) {
      sources.put("Near" + k, RandomIndices.source("Near" + k, random));
    }
    Javac.compile(folder, sources);
    Multiset<Ending> endings = EnumMultiset.create(Ending.class);
    try (URLClassLoader loader = Javac.loader(folder)) {
      for (String name : sources.keySet()) {
        Consumer<Trial> steps = Javac.steps(loader, name);
        for (int launch = 0; launch < LAUNCHES; launch++) {
          long seed = random.nextLong();
          try (Device device = Devices.open(Target.CPU)) {
            endings.add(compare(device, seed, steps));
          } catch (RuntimeException | Error e) {
            throw new AssertionError(
                "Seed %s, launch %s: %s\n%s".formatted(Run.SEED, launch, e, sources.get(name)), e);
          }
        }
      }
    }
    for (Ending ending : Ending.values()) {
      assertTrue(endings.count(ending) > endings.size() / 100, endings::toString);
    }
  }

  private static Ending compare(Device device, long seed, Consumer<Trial> steps) {
    try {
      Trial.inPlainJava(seed, steps);
    } catch (IndexOutOfBoundsException expected) {
      Throwable thrown = assertThrows(RuntimeException.class, () -> Trial.on(device, seed, steps));
      if (device.failure().isPresent()) {
        assertEquals(expected.toString(), String.valueOf(device.failure().get().getCause()));
        return Ending.ON_THE_DEVICE;
      }
      assertMentions(thrown.toString(), "IndexOutOfBoundsException", "is outside axis 0");
      return Ending.AT_THE_CALL;
    }
    Trial.compare(device, seed, steps);
    return Ending.RIGHT;
  }
}
