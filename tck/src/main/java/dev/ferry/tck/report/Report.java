package dev.ferry.tck.report;

import dev.ferry.DeviceInfo;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * What a run found.
 *
 * @param request what was asked for
 * @param device the device that was tested, if there was one
 * @param unavailableReason why there was none
 * @param kitVersion the version of the kit
 * @param digest the SHA-256 of what the seed's programs read back, if they ran to their end
 * @param results one for each test that was asked for
 */
public record Report(
    Request request,
    Optional<DeviceInfo> device,
    Optional<String> unavailableReason,
    String kitVersion,
    Optional<String> digest,
    List<Result> results) {
  private static final List<Outcome> WEIGHTIEST_FIRST =
      List.of(Outcome.FAILED, Outcome.PASSED, Outcome.NOT_APPLICABLE, Outcome.NOT_RUN);

  /** Keeps its own copy of the results. */
  public Report {
    results = List.copyOf(results);
  }

  /** Returns whether a test passed and none failed. */
  public boolean conformant() {
    return summary(result -> true).equals(Optional.of(Outcome.PASSED));
  }

  /** Returns the verdict on {@code rule}, unless none of its tests was asked for. */
  public Optional<Outcome> outcome(Rule rule) {
    return summary(result -> result.rule().equals(rule));
  }

  private Optional<Outcome> summary(Predicate<Result> counts) {
    return results.stream()
        .filter(counts)
        .map(Result::outcome)
        .min(Comparator.comparing(WEIGHTIEST_FIRST::indexOf));
  }
}
