package dev.ferry;

/**
 * Operations that {@link Device#record} has checked and prepared, which {@link Stream#replay}
 * queues for much less than the calls would cost.
 *
 * {@snippet :
 * try (Recording step = device.record(s -> {
 *   s.forEach(n, i -> v.set(i, 0.5 * u.get(i)));
 *   s.copy(v, u);
 * })) {
 *   for (int t = 0; t < 100_000; t++) {
 *     stream.replay(step);
 *   }
 * }
 * }
 *
 * <p>It does not keep its arrays open. Any threads may replay it at once, on any of the device's
 * streams.
 */
public interface Recording extends AutoCloseable {
  /** Returns the device whose streams can replay it. It does not wait. */
  Device device();

  /**
   * Releases what the driver holds for it, without waiting. The replays that were already called
   * still finish ({@link dev.ferry.spec.Rules#REPLAY_3 REPLAY-3}). Closing twice does nothing, and
   * closing the device releases it too.
   */
  @Override
  void close();
}
