package dev.ferry.tck.program;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import dev.ferry.tck.rig.Rig;
import dev.ferry.tck.rig.Skip;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;

/**
 * Random steps on a few arrays and streams. Each step draws from a seed of its own and is legal by
 * itself, so any subset is a program too, which is what makes shrinking simple.
 *
 * @param seed decides the element type and the arrays' contents
 * @param length the number of elements in each array
 * @param recordingShare how many steps in a hundred record, replay or close a recording
 * @param steps the seed of each step
 */
public record Program(long seed, int length, int recordingShare, List<Long> steps) {
  /** Bounds the search, since each attempt opens a device. */
  private static final int MAX_ATTEMPTS = 400;

  /** What a run did, as Java, and how it went wrong. */
  private record Failure(List<String> script, Throwable cause) {}

  /** Returns a program of {@code steps} steps, which {@code seed} decides. It has no recordings. */
  public static Program random(long seed, int length, int steps) {
    return new Program(seed, length, 0, new Random(seed).longs(steps).boxed().toList());
  }

  /** Returns this program with a quarter of its steps given to recordings. */
  public Program withRecordings() {
    return new Program(seed, length, 25, steps);
  }

  /** Runs the program into {@code digest}, or fails with the shortest part of it that fails. */
  public void verify(Rig rig, Hasher digest) {
    Optional<Failure> failure = run(rig, digest);
    if (failure.isPresent()) {
      throw shrink(rig, failure.get());
    }
  }

  private Optional<Failure> run(Rig parent, Hasher digest) {
    Rig rig = parent.seeded(seed);
    try (rig) {
      Machine<?> machine = Machine.of(rig, length, digest);
      for (long step : steps) {
        if (Math.floorMod(step, 100) < recordingShare) {
          machine.recordingStep(new Random(step));
        } else {
          machine.step(new Random(step));
        }
      }
      machine.finish();
      return Optional.empty();
    } catch (Skip skip) {
      throw skip;
    } catch (RuntimeException | AssertionError e) {
      return Optional.of(new Failure(rig.script(), e));
    }
  }

  private AssertionError shrink(Rig rig, Failure first) {
    Failure failure = first;
    List<Long> kept = steps;
    int attempts = 0;
    for (int chunk = steps.size(); chunk > 0 && attempts < MAX_ATTEMPTS; ) {
      int before = kept.size();
      for (int from = 0; from < kept.size() && attempts++ < MAX_ATTEMPTS; ) {
        List<Long> fewer = new ArrayList<>(kept);
        fewer.subList(from, Math.min(from + chunk, kept.size())).clear();
        Optional<Failure> again =
            new Program(seed, length, recordingShare, fewer).run(rig, Hashing.crc32().newHasher());
        if (again.isPresent()) {
          failure = again.get();
          kept = fewer;
        } else {
          from += chunk;
        }
      }
      chunk = chunk == 1 && kept.size() < before ? 1 : chunk / 2;
    }
    Throwable cause = failure.cause();
    String summary =
        "A random program of %s steps failed. It shrinks to %s:\n  %s\n"
            .formatted(steps.size(), kept.size(), String.join("\n  ", failure.script()));
    return cause instanceof AssertionError
        ? new AssertionError(
            summary + String.valueOf(cause.getMessage()).replaceAll("(?s), after:.*", "."))
        : new AssertionError(summary.strip(), cause);
  }
}
