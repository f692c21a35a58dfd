package dev.ferry.system;

import static dev.ferry.DataType.FLOAT64;
import static dev.ferry.DataType.INT32;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.google.common.primitives.Primitives;
import com.tngtech.archunit.core.domain.JavaClass;
import dev.ferry.Access;
import dev.ferry.BackendUnavailableException;
import dev.ferry.Body1;
import dev.ferry.Body2;
import dev.ferry.Body3;
import dev.ferry.Combiner;
import dev.ferry.DataType;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceInfo;
import dev.ferry.DeviceOptions;
import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.Ferry;
import dev.ferry.HostArray;
import dev.ferry.HostPinnedArray;
import dev.ferry.Kernel;
import dev.ferry.Layout;
import dev.ferry.Loan;
import dev.ferry.NativeAction;
import dev.ferry.NativeScope;
import dev.ferry.NdArray;
import dev.ferry.Profile;
import dev.ferry.Recording;
import dev.ferry.Stream;
import dev.ferry.Term1;
import dev.ferry.Term2;
import dev.ferry.Term3;
import dev.ferry.interchange.Npy;
import dev.ferry.interchange.Npz;
import dev.ferry.interchange.Safetensors;
import dev.ferry.spi.Backend;
import dev.ferry.system.programs.Providers;
import dev.ferry.system.watch.Target;
import dev.ferry.tck.probe.Call;
import dev.ferry.tck.probe.Watch;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Calls every public method of the API that takes arguments, with wild ones (ERROR-1). A call that
 * is refused reaches no driver, and the watch holds one that is accepted to the SPI. The methods
 * are found by reflection, so a new one is tested from the day it is added.
 */
@Tag("seeded")
class WildArgumentsTest {
  private static final Set<Class<?>> REFUSALS =
      Set.of(
          NullPointerException.class,
          IllegalArgumentException.class,
          IndexOutOfBoundsException.class,
          IllegalStateException.class,
          UnsupportedOperationException.class,
          DeviceOutOfMemoryException.class,
          BackendUnavailableException.class);

  /** Products have a test like this in their own module, where each library is at hand. */
  private static final List<Class<?>> FILE_FORMATS =
      List.of(Npy.class, Npz.class, Safetensors.class);

  /** What these interfaces do is the application's own business. */
  private static final Set<Class<?>> CALLBACKS =
      Set.of(
          NativeAction.class,
          Kernel.JavaBody.class,
          Body1.class,
          Body2.class,
          Body3.class,
          Term1.class,
          Term2.class,
          Term3.class,
          Combiner.class);

  /** These live only as long as a callback. */
  private static final Set<Class<?>> CALLBACK_ARGUMENTS =
      Set.of(NativeScope.class, Kernel.Arguments.class);

  /** Its body touches nothing, since a kernel that runs past its arrays is the author's fault. */
  private static final Kernel IDLE =
      Kernel.builder("idle").scalar("step", INT32).inOut("x", INT32).java((_, _, _) -> {}).build();

  private static final List<Method> METHODS =
      Classes.PRODUCT.stream()
          .filter(
              type ->
                  type.getPackageName().equals("dev.ferry")
                      || FILE_FORMATS.stream().anyMatch(type::isEquivalentTo))
          .<Class<?>>map(JavaClass::reflect)
          .filter(type -> Modifier.isPublic(type.getModifiers()) && !CALLBACKS.contains(type))
          .flatMap(type -> Arrays.stream(type.getDeclaredMethods()))
          .filter(method -> Modifier.isPublic(method.getModifiers()) && !method.isBridge())
          .filter(method -> method.getParameterCount() > 0)
          .filter(method -> !Set.of("equals", "valueOf").contains(method.getName()))
          // Reflection would let a map of arrays stand for this one's map of strings.
          .filter(method -> !method.toString().contains("Map,java.util.Map"))
          .sorted(Comparator.comparing(Method::toString))
          .toList();

  private record Invocation(@Nullable Object receiver, Object... arguments) {}

  private final SplittableRandom random = new SplittableRandom(Run.SEED);
  private final WildValues values = new WildValues(random);
  private final Watch watch = new Watch();
  private final Map<String, AssertionError> findings = new TreeMap<>();
  private final Map<Method, Invocation> lastAccepted = new HashMap<>();
  private boolean isRecording;
  private @TempDir Path folder;

  @ParameterizedTest
  @EnumSource(names = {"CPU", "MINIMAL"})
  void aWildCallIsRefusedCleanlyOrIsLegal(Target target) throws NoSuchMethodException {
    DeviceOptions small =
        DeviceOptions.defaults().withMemoryLimit(1 << 19).withPinnedLimit(1 << 19);
    values.add(small, folder.resolve("trace.json"), new Providers.Namesake());
    values.add(DeviceInfo.builder("wild", 0, "wild"), Kernel.builder("k"), IDLE);
    values.add((NativeAction) _ -> {}, (Kernel.JavaBody) (_, _, _) -> {});
    values.add((Callable<Arena>) Arena::ofShared);
    values.add((Consumer<Stream>) this::recordWildly);
    values.add((Runnable) () -> {}, Profile.Activity.UPLOAD);
    try (Device device = target.open(watch, small);
        Device other = Target.CPU.open(watch, small)) {
      try (Device closed = target.open(watch, small)) {
        furnish(closed);
      }
      furnish(device);
      furnish(other);
      callInsideCallbacks(other);
      callWithLambdas(other);
      callWithForeignMemory(other);
      callWithFiles(other);
      callSoundly(other, small);
      int rounds = Run.times(200, 500, 500);
      for (int round = 0; round < (neverAccepted().isEmpty() ? rounds : 10 * rounds); round++) {
        METHODS.stream()
            .filter(method -> !CALLBACK_ARGUMENTS.contains(method.getDeclaringClass()))
            .forEach(this::callWildly);
      }
      device.synchronize();
      other.synchronize();
    }
    watch.assertClean();
    AssertionError all = new AssertionError("With seed " + Run.SEED + ": " + findings.keySet());
    findings.values().forEach(all::addSuppressed);
    if (!findings.isEmpty()) {
      throw all;
    }
    assertEquals(List.of(), neverAccepted(), "No call got past the checks. Add a sound one");
  }

  private void furnish(Device device) {
    DeviceArray<Integer> array = device.allocate(INT32, 24);
    HostPinnedArray<Integer> pinned = device.allocatePinned(INT32, 24);
    HostArray<Integer> host = HostArray.of(new int[24]);
    values.add(device, device.info(), device.defaultStream(), device.defaultStream().record());
    values.add(array, array.reshape(4, 6), array.reshape(6, 4).transpose(), array.subBuffer(24, 0));
    values.add(pinned, pinned.reshape(4, 6), pinned.withAccess(Access.READ_ONLY), pinned.segment());
    values.add(host, device.map(host), array.withAccess(Access.WRITE_ONLY));
    values.add(device.counters());
    Consumer<Stream> body =
        stream -> {
          stream.copy(pinned, array);
          stream.fill(array, 1);
        };
    values.add(device.record(body));
    try (Recording closed = device.record(body)) {
      values.add(closed);
    }
    try (Stream stream = device.newStream("closed");
        DeviceArray<Double> closed = device.allocate(FLOAT64, 24);
        Profile profile = device.startProfile()) {
      values.add(stream, closed, profile);
    }
  }

  /** What the stream accepts is kept in the recording, which later calls replay. */
  private void recordWildly(Stream stream) {
    List<Method> operations =
        METHODS.stream().filter(method -> method.getDeclaringClass() == Stream.class).toList();
    isRecording = true;
    for (int count = 0; count < 20; count++) {
      Method method = operations.get(random.nextInt(operations.size()));
      Invocation sound = lastAccepted.get(method);
      Object[] arguments =
          sound != null && random.nextBoolean() ? sound.arguments() : arguments(method);
      call(method, new Invocation(stream, arguments));
      // The stream is about to close, so it is no model for later calls.
      lastAccepted.compute(method, (_, _) -> sound);
    }
    isRecording = false;
  }

  /** Chance would rarely get these past their checks. */
  private void callSoundly(Device device, DeviceOptions options) throws NoSuchMethodException {
    call(
        Stream.class.getMethod("launch", Kernel.class, long.class, Object[].class),
        new Invocation(
            device.defaultStream(), IDLE, 4L, new Object[] {1, device.allocate(INT32, 4)}));
    call(
        Stream.class.getMethod("replay", Recording.class),
        new Invocation(device.defaultStream(), device.record(this::recordWildly)));
    call(
        DataType.class.getMethod("write", MemorySegment.class, long.class, Object.class),
        new Invocation(INT32, MemorySegment.ofArray(new int[2]), 4L, 1));
    call(
        HostArray.class.getMethod("set", long.class, long.class, Object.class),
        new Invocation(device.allocatePinned(INT32, 4, 6), 1L, 1L, 1));
    call(
        HostArray.class.getMethod("set", long.class, long.class, long.class, Object.class),
        new Invocation(device.allocatePinned(INT32, 2, 3, 4), 1L, 1L, 1L, 1));
    call(
        Ferry.class.getMethod("open", Backend.class, int.class, DeviceOptions.class),
        new Invocation(null, Target.CPU.unwatched(), 0, options));
  }

  /** No value is a plausible raw address, because cpu must take one on trust. */
  private void callWithForeignMemory(Device device) {
    for (Method method : METHODS) {
      MemorySegment bytes = Arena.ofAuto().allocate(96, 16);
      List<Object> sound =
          List.of(
              bytes,
              4L,
              (Runnable) () -> {},
              INT32,
              Layout.ROW_MAJOR,
              Access.READ_ONLY,
              new long[] {2},
              HostArray.of(INT32, bytes));
      if (Set.of("adopt", "pin").contains(method.getName())) {
        call(method, new Invocation(device, firstOfEachType(method, sound)));
      } else if (method.getName().equals("lend")) {
        call(
            method,
            new Invocation(device.defaultStream(), device.allocate(INT32, 4), Access.READ_ONLY));
      }
    }
  }

  /** Each format is written before it is read, and later calls mix the files up. */
  private void callWithFiles(Device device) {
    DeviceArray<Integer> array = device.allocate(INT32, 24);
    values.add(Map.of("x", array), Map.of("", array.reshape(4, 6)), Map.of(), Set.of("x", "y"));
    Stream stream = device.defaultStream();
    for (Class<?> format : FILE_FORMATS) {
      Path file = folder.resolve(format.getSimpleName());
      List<Object> sound = List.of(stream, file, array, INT32, Map.of("x", array), Set.of("x"));
      METHODS.stream()
          .filter(method -> method.getDeclaringClass() == format)
          .sorted(Comparator.comparing(method -> !method.getName().startsWith("write")))
          .forEach(method -> call(method, new Invocation(null, firstOfEachType(method, sound))));
    }
  }

  private static Object[] firstOfEachType(Method method, List<Object> values) {
    return Arrays.stream(method.getParameterTypes())
        .map(type -> values.stream().filter(Primitives.wrap(type)::isInstance).findFirst())
        .map(Optional::orElseThrow)
        .toArray();
  }

  /** Each lambda indexes by its coordinates, so a launch that would run for ever is refused. */
  private void callWithLambdas(Device device) {
    DeviceArray<Integer> row = device.allocate(INT32, 24);
    DeviceArray<Integer> grid = row.reshape(4, 6);
    DeviceArray<Integer> cube = row.reshape(2, 3, 4);
    DeviceArray<Integer> result = device.allocate(INT32, 1);
    List<Object> sound =
        List.of(
            1L,
            1,
            new long[] {0},
            result,
            (Body1) i -> row.set(i, 1),
            (Body2) (i, j) -> grid.set(i, j, 2),
            (Body3) (i, j, k) -> cube.set(i, j, k, 3),
            (Term1<Integer>) i -> row.get(i),
            (Term2<Integer>) (i, j) -> grid.get(i, j),
            (Term3<Integer>) (i, j, k) -> cube.get(i, j, k),
            (Combiner<Integer>) Integer::sum);
    values.add(sound.toArray());
    for (Method method : METHODS) {
      Object[] arguments =
          Arrays.stream(method.getParameterTypes())
              .map(type -> type == Object.class ? Integer.class : Primitives.wrap(type))
              .map(type -> sound.stream().filter(type::isInstance).findFirst().orElse(null))
              .toArray();
      if (method.getDeclaringClass() == Stream.class && !hasNull(arguments)) {
        call(method, new Invocation(device.defaultStream(), arguments));
      } else if (method.getDeclaringClass() == DeviceArray.class
          && method.getName().equals("set")) {
        List.of(row, grid, cube).forEach(array -> call(method, new Invocation(array, arguments)));
      }
    }
  }

  private void callInsideCallbacks(Device device) throws NoSuchMethodException {
    Method scalar = Kernel.Arguments.class.getMethod("scalar", String.class, DataType.class);
    try (DeviceArray<Integer> x = device.allocate(INT32, 4)) {
      values.add(x, x.subBuffer(1, 2), x.subBuffer(4, 0));
      Stream stream = device.defaultStream();
      // An empty array's handle is a block that Ferry allocates once, whatever the arguments.
      stream.interop(List.of(x), List.of(), scope -> scope.memory(x.subBuffer(4, 0), Long.class));
      stream.interop(List.of(x), List.of(), scope -> callAll(NativeScope.class, scope));
      Kernel.JavaBody body =
          (arguments, _, _) -> {
            call(scalar, new Invocation(arguments, "step", INT32));
            callAll(Kernel.Arguments.class, arguments);
          };
      stream.launch(
          Kernel.builder("k").scalar("step", INT32).in("x", INT32).java(body).build(), 1, 1, x);
      // The body draws from this test's random numbers, so it must end before the test goes on.
      stream.synchronize();
    }
  }

  private void callAll(Class<?> type, Object receiver) {
    for (int round = 0; round < 200; round++) {
      METHODS.stream()
          .filter(method -> method.getDeclaringClass() == type)
          .forEach(method -> call(method, new Invocation(receiver, arguments(method))));
    }
  }

  /** Half the calls differ from an accepted one in one argument, and so reach the later checks. */
  private void callWildly(Method method) {
    Object[] wild = arguments(method);
    Invocation sound = lastAccepted.get(method);
    if (sound != null && random.nextBoolean()) {
      Object[] arguments = sound.arguments().clone();
      int place = random.nextInt(arguments.length);
      arguments[place] = wild[place];
      call(method, new Invocation(sound.receiver(), arguments));
    } else if (Modifier.isStatic(method.getModifiers())) {
      call(method, new Invocation(null, wild));
    } else {
      call(method, new Invocation(values.receiver(method.getDeclaringClass()), wild));
    }
  }

  private Object[] arguments(Method method) {
    return Arrays.stream(method.getParameterTypes()).map(values::argument).toArray();
  }

  private List<Method> neverAccepted() {
    return METHODS.stream().filter(method -> !lastAccepted.containsKey(method)).toList();
  }

  private void call(Method method, Invocation invocation) {
    Object receiver = invocation.receiver();
    Object[] arguments = invocation.arguments();
    // Through the API alone, a reader learns that its stream is closed only after it has allocated.
    Set<Call> watched = isOfAFile(method) ? Call.COMMANDS : Call.REQUESTS;
    long requests = watch.count(watched);
    try {
      Object result = method.invoke(receiver, arguments);
      if (hasNull(arguments)) {
        find(method, arguments, "accepted null", null);
      }
      lastAccepted.put(method, invocation);
      handOverCopies(method, receiver);
      // A reduction of no items returns one of its arguments, which may be an open device.
      if (!method.getName().equals("reduce")) {
        use(result);
      }
    } catch (InvocationTargetException e) {
      Throwable thrown = e.getCause();
      if (!isCleanRefusal(method, arguments, thrown)) {
        find(method, arguments, "threw " + thrown.getClass().getSimpleName(), thrown);
      } else if (watch.count(watched) != requests && !(receiver instanceof Kernel.Arguments)) {
        find(method, arguments, "reached the driver, and then threw", thrown);
      }
    } catch (IllegalAccessException e) {
      throw new AssertionError(e);
    }
  }

  /** A copy that was held back (ORDER-9) must not reach the driver during some later call. */
  private void handOverCopies(Method method, @Nullable Object receiver) {
    if (receiver instanceof Stream stream && !isRecording) {
      stream.record();
    } else if (receiver instanceof Device device && method.getName().equals("copyOf")) {
      device.defaultStream().record();
    }
  }

  private void use(@Nullable Object result) {
    switch (result) {
      case Device device -> device.close();
      case Stream stream -> stream.close();
      case Loan loan -> loan.close();
      case NdArray<?> array -> values.keep(array);
      case Recording recording -> values.keep(recording);
      // A builder takes each name once, so new ones are needed.
      case Kernel.Builder _ -> values.keep(Kernel.builder("k"));
      case null, default -> {}
    }
  }

  private static boolean isCleanRefusal(Method method, Object[] arguments, Throwable thrown) {
    if (thrown instanceof NullPointerException) {
      return hasNull(arguments);
    }
    // An extension cannot tell Ferry's arrays from an impostor, whose methods all throw this.
    if (isOfAFile(method) && thrown instanceof AssertionError) {
      return String.valueOf(thrown.getMessage()).contains("an object that it did not make");
    }
    // Only reflection can pair a key with a factory of another type.
    if (method.getName().equals("resource") && thrown instanceof ClassCastException) {
      return arguments[0] != Arena.class;
    }
    // These are handed a bare segment, and let it speak for itself.
    if (method.getDeclaringClass() == DataType.class && thrown instanceof WrongThreadException) {
      return true;
    }
    return (REFUSALS.contains(thrown.getClass()) || thrown instanceof IOException)
        && thrown.getMessage() != null;
  }

  private static boolean isOfAFile(Method method) {
    return FILE_FORMATS.contains(method.getDeclaringClass());
  }

  private static boolean hasNull(@Nullable Object value) {
    return switch (value) {
      case null -> true;
      case Object[] array -> hasNull(Arrays.asList(array));
      case List<?> list -> list.stream().anyMatch(WildArgumentsTest::hasNull);
      default -> false;
    };
  }

  private void find(Method method, Object[] arguments, String what, @Nullable Throwable thrown) {
    String finding =
        method.getDeclaringClass().getSimpleName() + "." + method.getName() + " " + what;
    findings.computeIfAbsent(
        finding, _ -> new AssertionError(finding + ": " + Arrays.deepToString(arguments), thrown));
  }
}
