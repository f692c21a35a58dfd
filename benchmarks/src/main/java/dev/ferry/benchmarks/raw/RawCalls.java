package dev.ferry.benchmarks.raw;

import dev.ferry.benchmarks.harness.Contender;
import dev.ferry.benchmarks.harness.Rig;
import dev.ferry.benchmarks.harness.Uploads;
import java.util.List;

/**
 * Work so small that the driver's calls are its cost, written by hand. Each method gives the
 * contender that uses the binding, JOCL or JCuda, and then any that uses bare downcalls. What can
 * be made beforehand is, and each contender waits once, at the end of its work.
 */
public interface RawCalls {
  /** Returns the calls of the rig's backend, which is opencl or cuda. */
  static RawCalls of(Rig rig) {
    return rig.device().info().backend().equals("cuda") ? new CudaCalls(rig) : new OpenClCalls(rig);
  }

  /** Queues each of {@code uploads} with a call of its own. */
  List<Contender> uploads(Uploads uploads);

  /** Sends {@code data} from the heap to the device and back, and waits after each trip. */
  List<Contender> roundTrips(byte[] data, int trips);

  /**
   * Copies {@code data} around a ring of three buffers. Each copy reads what the one before it
   * wrote on the other of two streams. {@code hops} is even.
   */
  List<Contender> hops(byte[] data, int hops);

  /** Launches {@code y[i] ^= mask} on {@code items} ints. Only the mask is set again each time. */
  List<Contender> launches(int items, int launches);
}
