package dev.ferry.examples;

import static dev.ferry.Layout.COLUMN_MAJOR;

import dev.ferry.Capability;
import dev.ferry.Device;
import dev.ferry.DeviceInfo;
import dev.ferry.Ferry;
import dev.ferry.HostArray;
import dev.ferry.Profile;
import dev.ferry.mpi.Grid;
import dev.ferry.mpi.World;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Heat spreading through a plate, which is cut into one {@link Strip} for each device or rank. */
public final class HeatDiffusion {
  /** The width of the plate in cells, unless another is asked for. It is half as high. */
  public static final int DEFAULT_SIZE = 720;

  /** Enough steps for the heat to fill a plate of the default size. */
  public static final int DEFAULT_STEPS = 3000;

  private static final int MIN_SIZE = 8;
  private static final int MAX_SIZE = 8192;

  /**
   * What a run made.
   *
   * @param digest the SHA-256 of the final temperatures, whatever computed them
   * @param profiles the profile of each device, as a table
   */
  public record Result(
      List<DeviceInfo> devices,
      String digest,
      Path picture,
      List<Path> traces,
      List<String> profiles) {

    /** Returns all of it as text. */
    public String report() {
      StringBuilder text = new StringBuilder();
      for (int k = 0; k < devices.size(); k++) {
        text.append("%s%n%s%n%n".formatted(devices.get(k), profiles.get(k).stripTrailing()));
      }
      traces.forEach(trace -> text.append("Trace    %s%n".formatted(trace)));
      return text + "Picture  %s%nDigest   %s%n".formatted(picture, digest);
    }
  }

  private HeatDiffusion() {}

  /** Runs on the selected device, and on a second of its backend and kind if there is one. */
  public static Result run(int size, int steps, Path folder) throws IOException {
    try (Device first = Ferry.open();
        Device second = peer(first.info()).map(Ferry::open).orElse(null)) {
      return run(second == null ? List.of(first) : List.of(first, second), size, steps, folder);
    }
  }

  /**
   * Runs with the other ranks of {@code world}, each on its selected device. Rank 0 writes the
   * picture and its own trace, and gets the result. A lone rank does what {@link #run(int, int,
   * Path)} does.
   */
  public static Optional<Result> run(World world, int size, int steps, Path folder)
      throws IOException {
    if (world.size() == 1) {
      return Optional.of(run(size, steps, folder));
    }
    try (Device device = Ferry.open()) {
      return run(world, device, size, steps, folder);
    }
  }

  static Optional<Result> run(World world, Device device, int size, int steps, Path folder)
      throws IOException {
    check(size, steps);
    if (world.rank() == 0) {
      Files.createDirectories(folder);
    }
    Plate plate = new Plate(size, size / 2);
    Grid grid = world.grid(plate.width());
    int from = (int) grid.offset(0);
    Profile profile = device.startProfile();
    Optional<HostArray<Float>> whole;
    try (profile;
        Strip strip = new Strip(device, plate, from, from + (int) grid.extent(0))) {
      strip.stepWithRanks(grid, steps);
      whole = strip.gatherFromRanks(grid);
    }
    if (whole.isEmpty()) {
      return Optional.empty();
    }
    float[] temperatures = whole.get().transpose().toFloatArray();
    return Optional.of(write(List.of(device), List.of(profile), plate, temperatures, folder));
  }

  /**
   * Runs on {@code devices}, and writes a picture and a trace for each device into {@code folder}.
   *
   * @throws IllegalArgumentException if {@code size} is outside 8 to 8192, or {@code steps} is
   *     negative
   */
  public static Result run(List<Device> devices, int size, int steps, Path folder)
      throws IOException {
    check(size, steps);
    Files.createDirectories(folder);
    Plate plate = new Plate(size, size / 2);
    List<Profile> profiles = devices.stream().map(Device::startProfile).toList();
    float[] temperatures;
    try {
      temperatures = simulate(devices, plate, steps);
    } finally {
      profiles.forEach(Profile::close);
    }
    return write(devices, profiles, plate, temperatures, folder);
  }

  /**
   * Throws what a run with these numbers would, so that a caller can refuse them before it starts.
   */
  public static void check(int size, int steps) {
    if (size < MIN_SIZE || size > MAX_SIZE) {
      throw new IllegalArgumentException(
          "The size is %s, but must be from %s to %s.".formatted(size, MIN_SIZE, MAX_SIZE));
    }
    if (steps < 0) {
      throw new IllegalArgumentException("The number of steps cannot be negative: " + steps);
    }
  }

  private static Result write(
      List<Device> devices, List<Profile> profiles, Plate plate, float[] temperatures, Path folder)
      throws IOException {
    Path picture = folder.resolve("heat.png");
    HeatPicture.write(plate, temperatures, picture);
    List<Path> traces = new ArrayList<>();
    for (Profile profile : profiles) {
      traces.add(folder.resolve("heat-trace-" + traces.size() + ".json"));
      profile.writeTrace(traces.getLast());
    }
    return new Result(
        devices.stream().map(Device::info).toList(),
        Digest.of(temperatures),
        picture,
        List.copyOf(traces),
        profiles.stream().map(Profile::table).toList());
  }

  private static float[] simulate(List<Device> devices, Plate plate, int steps) {
    List<Strip> strips = new ArrayList<>();
    try {
      for (int k = 0; k < devices.size(); k++) {
        int from = plate.width() * k / devices.size();
        int to = plate.width() * (k + 1) / devices.size();
        strips.add(new Strip(devices.get(k), plate, from, to));
      }
      for (int step = 0; step < steps; step++) {
        strips.forEach(Strip::step);
        for (int k = 1; k < strips.size(); k++) {
          strips.get(k - 1).exchangeHalos(strips.get(k));
        }
      }
      float[] temperatures = new float[plate.width() * plate.height()];
      HostArray<Float> whole =
          HostArray.of(temperatures).reshape(COLUMN_MAJOR, plate.width(), plate.height());
      strips.forEach(strip -> strip.gatherInto(whole));
      return temperatures;
    } finally {
      strips.forEach(Strip::close);
    }
  }

  private static Optional<String> peer(DeviceInfo first) {
    return Ferry.backends().stream()
        .filter(backend -> backend.name().equals(first.backend()))
        .flatMap(backend -> backend.devices().stream())
        .filter(other -> other.index() != first.index() && other.kind() == first.kind())
        .filter(other -> other.supports(Capability.KERNELS))
        .map(DeviceInfo::selector)
        .findFirst();
  }
}
