package dev.ferry.tck.report;

import dev.ferry.DeviceInfo;
import java.util.List;
import java.util.Optional;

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

  /** Keeps its own copy of the results. */
  public Report {
    results = List.copyOf(results);
  }
}
