package dev.ferry.system.programs;

import dev.ferry.DeviceInfo;
import dev.ferry.DeviceOptions;
import dev.ferry.spi.Backend;
import dev.ferry.spi.Driver;
import java.util.List;

/** Backends as they should not be written. A test registers one through a service file. */
public final class Providers {
  private Providers() {}

  private abstract static class Unusable implements Backend {
    @Override
    public String name() {
      return "rogue";
    }

    @Override
    public List<DeviceInfo> devices() {
      return List.of(DeviceInfo.builder(name(), 0, "rogue").totalBytes(1 << 20).build());
    }

    @Override
    public Driver open(int index, DeviceOptions options) {
      throw new IllegalStateException("no hardware");
    }
  }

  /** Its constructor throws. */
  public static final class Throwing extends Unusable {
    public Throwing() {
      throw new IllegalStateException("no licence\nfile");
    }
  }

  /** Its class cannot be initialised, as when a native library is missing. */
  public static final class Unlinked extends Unusable {
    static {
      System.loadLibrary("ferry-absent");
    }
  }

  /** It has the name of one of Ferry's backends. */
  public static final class Namesake extends Unusable {
    @Override
    public String name() {
      return "opencl";
    }
  }
}
