package dev.ferry.tck.runner;

import static dev.ferry.Capability.KERNELS;
import static dev.ferry.tck.rig.Rig.KIB;
import static dev.ferry.tck.rig.Rig.MIB;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ferry.tck.report.Outcome;
import dev.ferry.tck.report.Report;
import dev.ferry.tck.report.Request;
import dev.ferry.tck.report.Result;
import dev.ferry.tck.report.Rule;
import dev.ferry.tck.report.Size;
import dev.ferry.tck.toy.FullQueue;
import dev.ferry.tck.toy.Toy;
import dev.ferry.tck.toy.ToyDriver;
import dev.ferry.tck.toy.ToyMemory;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Drivers that are awkward but legal pass, at any speed, with one digest. */
class LegalDriversTest {
  /** What every backend reads back for seed 1. It changes only with the random programs. */
  private static final String DIGEST =
      "b79ac6c1436985e468057cb6d5d60631f4047d606d6b517c9b8380a32e240ff4";

  enum Legal {
    MINIMAL_AND_LATE(Toy.MINIMAL),
    FULL_AND_LATE(Toy.FULL),
    HOST_AND_LATE(Toy.HOST),
    INSTANT(Toy.FULL.withQueues(Prompt::new)),
    INSTANT_HOST(Toy.HOST.withQueues(Prompt::new)),
    SLOW_AND_UNEVEN(Toy.FULL.withQueues(Uneven::new)),
    VISIBLE_MEMORY(Toy.MINIMAL.withDrivers(Visible::new)),
    SMALL(Toy.MINIMAL.withMemory(16 * MIB, 64 * KIB)),
    NO_DOUBLES(Toy.FULL.with(KERNELS).withMemory(MIB, 16 * KIB));

    private final Toy toy;

    Legal(Toy toy) {
      this.toy = toy;
    }
  }

  /** One runs them on the host, and one has no kernels, and converts without them. */
  private static final Set<Legal> WITH_LAMBDAS =
      Set.of(Legal.HOST_AND_LATE, Legal.MINIMAL_AND_LATE);

  private static final Set<Legal> IN_EVERY_BUILD =
      Set.of(Legal.MINIMAL_AND_LATE, Legal.FULL_AND_LATE);

  @ParameterizedTest
  @EnumSource
  void legalDriverIsConformant(Legal legal) {
    assumeTrue(
        IN_EVERY_BUILD.contains(legal) || Request.of("toy").size() == Size.THOROUGH,
        "It takes seconds. Add -Dferry.tck.thorough=true.");
    // Selection forks JVMs that never see the driver, so once is enough. Lambdas become C, which no
    // toy can run, or else host tasks, which all host toys run alike.
    String[] groups =
        Kit.rules().stream()
            .map(Rule::group)
            .filter(group -> legal == Legal.MINIMAL_AND_LATE || !group.equals("SELECT"))
            .filter(group -> WITH_LAMBDAS.contains(legal) || !group.equals("LAMBDA"))
            .toArray(String[]::new);
    Size size =
        Request.of("toy").size() == Size.THOROUGH && legal == Legal.MINIMAL_AND_LATE
            ? Size.DEFAULT
            : Size.REDUCED;

    Report report = Kit.run(legal.toy.request(groups).withSize(size), _ -> {});

    assertEquals(
        "",
        report.results().stream()
            .filter(result -> result.outcome() == Outcome.FAILED)
            .filter(result -> !ToyDriver.lacksACompilerFor(result))
            .map(Result::message)
            .collect(Collectors.joining("\n\n")));
    assertTrue(
        report.results().stream()
            .filter(result -> result.outcome() == Outcome.NOT_RUN)
            .allMatch(result -> result.message().contains("--thorough")));
    assertEquals(Optional.of(DIGEST), report.digest());
  }

  @Test
  void anotherSeedGivesAnotherDigest() {
    Report report = Kit.run(Toy.FULL.request("randomProgramsGiveTheDigest").withSeed(2), _ -> {});

    assertNotEquals(DIGEST, report.digest().orElseThrow());
  }

  private static final class Prompt extends FullQueue {
    Prompt(ToyDriver driver) {
      super(driver);
    }

    @Override
    protected void submit(Runnable command) {
      super.submit(command);
      runUpTo(submitted());
    }
  }

  /** Runs each command on another thread, after a while. Now and then a call stalls. */
  private static final class Uneven extends FullQueue {
    Uneven(ToyDriver driver) {
      super(driver);
    }

    @Override
    protected void submit(Runnable command) {
      super.submit(command);
      long count = submitted();
      CompletableFuture.delayedExecutor(count * 7919 % 500, TimeUnit.MICROSECONDS)
          .execute(() -> runUpTo(count));
      LockSupport.parkNanos(count % 50 == 3 ? 2_000_000 : 0);
    }
  }

  private static final class Visible extends ToyDriver {
    Visible(Toy toy) {
      super(toy);
    }

    @Override
    public ToyMemory allocate(long byteSize) {
      return super.allocate(byteSize).visible();
    }
  }
}
