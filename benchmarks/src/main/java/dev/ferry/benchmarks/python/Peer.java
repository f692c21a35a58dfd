package dev.ferry.benchmarks.python;

import dev.ferry.DeviceInfo;
import dev.ferry.benchmarks.harness.Need;
import dev.ferry.benchmarks.harness.Rig;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * A Python library of arrays. Its prelude names it {@code xp}, and defines {@code place} to copy a
 * NumPy array to the device, {@code fetch} to bring one back, and {@code wait} to synchronise.
 */
public enum Peer {
  /** NumPy, which runs on the host whatever Ferry's device is. */
  NUMPY(
      "NumPy",
      "apt-get install python3-numpy",
      """
      xp = numpy
      place, fetch, wait = numpy.array, numpy.asarray, lambda: None
      """),

  /** CuPy, on Ferry's GPU. */
  CUPY(
      "CuPy",
      "pip install cupy-cuda13x",
      """
      import cupy as xp
      xp.cuda.Device(index).use()
      place, fetch, wait = xp.array, xp.asnumpy, xp.cuda.get_current_stream().synchronize
      """),

  /** PyTorch, on Ferry's GPU or, beside the cpu backend, on every core. */
  TORCH(
      "PyTorch",
      "pip install numpy torch, in a build for this device",
      """
      import torch as xp
      device = xp.device(backend, index)
      place = lambda host: xp.tensor(host, device=device)
      fetch = lambda tensor: tensor.cpu().numpy()
      wait = (lambda: xp.cuda.synchronize(device)) if backend == "cuda" else lambda: None
      """);

  /** For each prelude, the first Python that can run it. */
  private static final Map<String, Optional<String>> FOUND = new ConcurrentHashMap<>();

  private final String title;
  private final String installation;
  private final String prelude;

  Peer(String title, String installation, String prelude) {
    this.title = title;
    this.installation = installation;
    this.prelude = prelude;
  }

  /** Returns the library's name as its makers write it. */
  public String title() {
    return title;
  }

  /** Returns the need for a Python in which this library can use the device. */
  public Need installed() {
    return Need.that(
        device -> python(device).isPresent(),
        "needs python3 with %s: %s".formatted(title, installation));
  }

  /** Returns new variables, which the rig drops. */
  public Script script(Rig rig) {
    DeviceInfo device = rig.device().info();
    return rig.own(new Script(Interpreter.of(python(device).orElseThrow())).run(prelude(device)));
  }

  private String prelude(DeviceInfo device) {
    return "import numpy\nbackend, index = '%s', %s\n%s"
        .formatted(device.backend().equals("cuda") ? "cuda" : "cpu", device.index(), prelude);
  }

  /** The system's own Python has the distribution's NumPy, when another is first on the path. */
  private Optional<String> python(DeviceInfo device) {
    return FOUND.computeIfAbsent(
        prelude(device),
        code ->
            Stream.of("python3", "/usr/bin/python3")
                .filter(python -> runs(python, code))
                .findFirst());
  }

  private static boolean runs(String python, String prelude) {
    try (Script script = new Script(Interpreter.of(python))) {
      script.run(prelude).run("fetch(place(numpy.ones(1)))");
      return true;
    } catch (UncheckedIOException | IllegalStateException unusable) {
      return false;
    }
  }
}
