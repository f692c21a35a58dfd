package dev.ferry.tck.fork;

import com.google.common.base.Splitter;
import dev.ferry.BackendUnavailableException;
import dev.ferry.Device;
import dev.ferry.Ferry;
import dev.ferry.Placement;
import dev.ferry.spi.Backend;
import java.io.IOException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;

/**
 * A program that opens devices among made-up backends, and prints what it got. Selection reads the
 * environment, which only a new process can be given.
 */
public final class Applicant {
  /** The selector that stands for {@link Ferry#open()}. */
  public static final String UNSPOKEN = "?";

  private Applicant() {}

  /** Each argument is "Backend,Backend|selector", with classes of {@link MadeUp}. */
  public static void main(String[] arguments) throws IOException {
    for (String argument : arguments) {
      List<String> parts = Splitter.on('|').splitToList(argument);
      Path providers = Files.createTempFile("ferry-tck", ".txt");
      try {
        Files.write(
            providers,
            Splitter.on(',')
                .splitToStream(parts.getFirst())
                .map(name -> MadeUp.class.getName() + "$" + name)
                .toList());
        Thread.currentThread().setContextClassLoader(new Offering(providers.toUri().toURL()));
        System.out.println(open(parts.getLast()));
      } finally {
        Files.delete(providers);
      }
    }
  }

  private static String open(String selector) {
    try (Device device = selector.equals(UNSPOKEN) ? Ferry.open() : Ferry.open(selector)) {
      Placement placement = device.placement();
      return "%s:%s rank %s of %s%s"
          .formatted(
              device.info().backend(),
              device.info().index(),
              placement.localRank(),
              placement.subscription(),
              placement.visibleDevices().map(text -> " " + text).orElse(""));
    } catch (BackendUnavailableException | IllegalArgumentException e) {
      return e.getClass().getSimpleName() + ": " + e.getMessage();
    }
  }

  /** Hides the real backends. */
  private static final class Offering extends ClassLoader {
    private final URL providers;

    Offering(URL providers) {
      super(Applicant.class.getClassLoader());
      this.providers = providers;
    }

    @Override
    public Enumeration<URL> getResources(String name) throws IOException {
      return name.equals("META-INF/services/" + Backend.class.getName())
          ? Collections.enumeration(List.of(providers))
          : super.getResources(name);
    }
  }
}
