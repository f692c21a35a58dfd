package dev.ferry.tck.rules;

import static dev.ferry.Capability.KERNELS;
import static dev.ferry.DataType.INT32;
import static dev.ferry.DataType.INT64;
import static dev.ferry.Layout.ROW_MAJOR;
import static dev.ferry.tck.rig.Kind.DEVICE;
import static dev.ferry.tck.rig.Kind.PINNED;

import dev.ferry.tck.rig.Kernels;
import dev.ferry.tck.rig.Rig;
import dev.ferry.tck.rig.Shadowed;

/** The sizes of ordinary programs, which pass 2<sup>24</sup> elements and several chunks. */
final class EverydayRules {
  @Rule("COPY-2")
  void fortyMegabytesGoThereAndBack(Rig rig) {
    int length = rig.fit(40_000_000) / 8;
    Shadowed<Long> first = rig.fresh(DEVICE, INT64, ROW_MAJOR, length);
    Shadowed<Long> second = rig.fresh(DEVICE, INT64, ROW_MAJOR, length);
    rig.copy(rig.noise(PINNED, INT64, length), first);
    rig.copy(first, second);
    rig.copy(second, rig.fresh(PINNED, INT64, ROW_MAJOR, length));
    rig.assertMatchesShadow();
  }

  @Rule("FILL-1")
  void fillCoversFourThousandRowsOfFourThousand(Rig rig) {
    rig.fill(square(rig), rig.value(INT32));
    rig.assertMatchesShadow();
  }

  @Rule(value = "KERNEL-1", needs = KERNELS)
  void launchCoversFourThousandRowsOfFourThousand(Rig rig) {
    Shadowed<Integer> x = square(rig);
    long length = x.array().length();
    Kernels.add(rig, rig.stream(), rig.random().nextInt(), x);
    Kernels.add(rig, rig.stream(), rig.random().nextInt(), x.subBuffer(length - 5, 3));
    rig.assertMatchesShadow();
  }

  /** Returns 4096 by 4096 zeros and a few more, as one line with a neighbour at each end. */
  private static Shadowed<Integer> square(Rig rig) {
    int length = rig.fit(4 * (4096 * 4096 + 9)) / 4;
    return rig.fresh(DEVICE, INT32, ROW_MAJOR, length).subBuffer(1, length - 2);
  }
}
