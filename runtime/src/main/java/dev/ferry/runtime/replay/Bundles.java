package dev.ferry.runtime.replay;

import dev.ferry.runtime.device.DeviceState;
import dev.ferry.runtime.device.Work;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A device's bundles. That of a closed recording is released once its last replay has finished. */
public final class Bundles {
  /** How many retired bundles each new one asks about. More than one keeps their number down. */
  private static final int GLANCES = 3;

  private final DeviceState device;
  private final Set<Bundle> inUse = new HashSet<>();
  private final ArrayDeque<Bundle> retired = new ArrayDeque<>();

  /** Starts with none. */
  public Bundles(DeviceState device) {
    this.device = device;
  }

  /** Does as {@link Bundle#tryMake} says. The caller has a stream's turn. */
  @Nullable Bundle tryMake(List<Work> work) {
    Bundle bundle = Bundle.tryMake(device, work);
    if (bundle != null) {
      synchronized (this) {
        inUse.add(bundle);
      }
    }
    return bundle;
  }

  /** Takes a bundle that will not be issued again. It does not wait. */
  synchronized void retire(Bundle bundle) {
    if (inUse.remove(bundle)) {
      retired.add(bundle);
      glance(GLANCES);
    }
  }

  /** Releases the retired bundles whose work is done. */
  public synchronized void releaseIdle() {
    glance(retired.size());
  }

  private void glance(int most) {
    // After a failure only closing the queues shows that nothing runs.
    device
        .failure()
        .tolerate(
            () -> {
              for (int left = Math.min(most, retired.size()); left > 0; left--) {
                device.failure().check();
                if (retired.getFirst().isIdle()) {
                  retired.remove().release();
                } else {
                  retired.add(retired.remove());
                }
              }
            });
  }

  /** Releases them all. The device's queues are closed. */
  public synchronized void releaseAll() {
    inUse.forEach(Bundle::release);
    inUse.clear();
    retired.forEach(Bundle::release);
    retired.clear();
  }
}
