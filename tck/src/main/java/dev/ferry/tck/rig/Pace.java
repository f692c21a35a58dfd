package dev.ferry.tck.rig;

import static dev.ferry.DataType.INT8;
import static dev.ferry.tck.rig.Rig.MIB;

import dev.ferry.DeviceArray;
import dev.ferry.Stream;

/** Two ways to keep a stream busy while a test goes on. Neither can fail a correct driver. */
public enum Pace {
  /** The probe keeps the work from the driver, so a wait that the runtime omits always shows. */
  DELAYED,
  /** The driver gets long copies first, so a wait that it ignores has time to show. */
  BUSY;

  /** Returns a new stream whose next operation will not run soon. */
  public Stream slowStream(Rig rig, String name) {
    Stream stream = rig.keep(rig.device().newStream(name));
    if (this == DELAYED) {
      rig.probe().delay(stream);
    } else {
      int bytes = rig.fit(8 * MIB) / 2;
      DeviceArray<Byte> ballast = rig.allocate(INT8, 2, bytes);
      for (int k = 0; k < 6; k++) {
        stream.copy(ballast.select(0, k % 2), ballast.select(0, 1 - k % 2));
      }
    }
    return stream;
  }
}
