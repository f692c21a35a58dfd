package dev.ferry.tck.program;

import static dev.ferry.Capability.KERNELS;
import static dev.ferry.DataType.COMPLEX128;
import static dev.ferry.DataType.FLOAT64;
import static dev.ferry.DataType.INT16;
import static dev.ferry.DataType.INT32;
import static dev.ferry.DataType.INT8;
import static dev.ferry.Layout.ROW_MAJOR;
import static dev.ferry.tck.rig.Expectations.refuses;
import static dev.ferry.tck.rig.Kind.DEVICE;
import static dev.ferry.tck.rig.Kind.PINNED;
import static dev.ferry.tck.rig.Kind.PLAIN;
import static java.util.Objects.requireNonNull;

import com.google.common.hash.Hasher;
import dev.ferry.DataType;
import dev.ferry.HostArray;
import dev.ferry.Recording;
import dev.ferry.Stream;
import dev.ferry.tck.rig.Kernels;
import dev.ferry.tck.rig.Kind;
import dev.ferry.tck.rig.Rig;
import dev.ferry.tck.rig.Routine;
import dev.ferry.tck.rig.Shadowed;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntFunction;

/**
 * Turns seeds into the steps of a {@link Program}, on the device and in the shadows. Nothing that
 * it draws depends on the device, so that every backend reads back the same bytes.
 *
 * @param <T> the Java type of one element
 */
final class Machine<T> {
  private static final List<Kind> KINDS = List.of(DEVICE, DEVICE, DEVICE, PINNED, PINNED, PLAIN);
  private static final int STREAMS = 3;
  private static final int ROUTINES = 2;

  /** The slots before this one hold the arrays that a recording may use. */
  private static final int PLAIN_SLOT = KINDS.indexOf(PLAIN);

  /** A routine, and the slots of its arrays. */
  private record Recorded(Routine routine, Set<Integer> slots) {}

  private final Rig rig;
  private final DataType<T> type;
  private final int length;
  private final Hasher digest;
  private final long contentSeed;
  private final boolean delaysStreams;
  private final Map<Integer, Shadowed<T>> arrays = new TreeMap<>();
  private final Map<Integer, Stream> streams = new HashMap<>();
  private final Map<Integer, Recorded> routines = new TreeMap<>();
  private int streamsMade;
  private int routinesMade;

  private Machine(Rig rig, DataType<T> type, int length, Hasher digest) {
    this.rig = rig;
    this.type = type;
    this.length = length;
    this.digest = digest;
    contentSeed = rig.random().nextLong();
    delaysStreams = rig.random().nextBoolean() && length < 10_000;
  }

  static Machine<?> of(Rig rig, int length, Hasher digest) {
    List<DataType<?>> types = List.of(INT8, INT16, INT32, INT32, INT32, FLOAT64, COMPLEX128);
    return new Machine<>(rig, types.get(rig.random().nextInt(types.size())), length, digest);
  }

  void step(Random random) {
    int choice = random.nextInt(100);
    int slot = random.nextInt(KINDS.size());
    int lane = random.nextInt(STREAMS);
    if (choice < 55) {
      long[] extents = RandomViews.extents(random, length);
      Shadowed<T> source = RandomViews.of(random, array(random.nextInt(KINDS.size())), extents);
      rig.copy(stream(lane), source, RandomViews.of(random, array(slot), extents));
    } else if (choice < 67) {
      Shadowed<T> target = RandomViews.of(random, array(slot), RandomViews.extents(random, length));
      rig.fill(stream(lane), target, value(random));
    } else if (choice < 77) {
      add(stream(lane), array(slot % 3), random);
    } else if (choice < 81) {
      rig.set(array(3 + slot % 3), random.nextInt(length), value(random));
    } else if (choice < 86) {
      read(stream(lane), array(slot));
    } else if (choice < 91) {
      rig.discard(array(slot));
      forgetRoutinesOn(slot);
      arrays.put(slot, rig.fresh(KINDS.get(slot), type, ROW_MAJOR, length));
    } else if (choice < 94) {
      rig.note(stream(lane).name() + ".close();");
      requireNonNull(streams.remove(lane)).close();
    } else if (choice < 98) {
      Stream other = stream(random.nextInt(STREAMS));
      rig.note("%s.waitFor(%s.record());".formatted(stream(lane).name(), other.name()));
      stream(lane).waitFor(other.record());
    } else {
      rig.note(stream(lane).name() + ".synchronize();");
      stream(lane).synchronize();
    }
  }

  void recordingStep(Random random) {
    int place = random.nextInt(ROUTINES);
    Routine routine = routines.computeIfAbsent(place, _ -> record(random)).routine();
    for (int times = 1 + random.nextInt(2); times > 0; times--) {
      routine.replay(stream(random.nextInt(STREAMS)));
    }
    if (random.nextInt(5) == 0) {
      routines.remove(place);
      routine.close();
    }
  }

  private Recorded record(Random random) {
    Routine routine = new Routine(rig, "r" + routinesMade++);
    Set<Integer> slots = new HashSet<>();
    IntFunction<Shadowed<T>> among =
        bound -> {
          int slot = random.nextInt(bound);
          slots.add(slot);
          return array(slot);
        };
    // Pinned arrays may cut a recording into several graphs, so half of all have none.
    int bound = random.nextBoolean() ? PLAIN_SLOT : KINDS.indexOf(PINNED);
    for (int left = 1 + random.nextInt(6); left > 0; left--) {
      int choice = random.nextInt(10);
      long[] extents = RandomViews.extents(random, length);
      if (choice < 6) {
        Shadowed<T> source = RandomViews.of(random, among.apply(bound), extents);
        routine.copy(source, RandomViews.of(random, among.apply(bound), extents));
      } else if (choice < 8 || type != INT32 || !rig.info().supports(KERNELS)) {
        routine.fill(RandomViews.of(random, among.apply(bound), extents), value(random));
      } else {
        Shadowed<Integer> whole = among.apply(KINDS.indexOf(PINNED)).as(INT32).orElseThrow();
        routine.add(random.nextInt(), whole.subBuffer(random.nextInt(length / 2), length / 2));
      }
    }
    return new Recorded(routine, slots);
  }

  /** Their recordings stay open until the end, and can no longer be replayed. */
  private void forgetRoutinesOn(int slot) {
    for (Recorded recorded : routines.values()) {
      if (recorded.slots().contains(slot)) {
        Recording stale = recorded.routine().recording();
        refuses(IllegalStateException.class, () -> rig.stream().replay(stale), "closed");
      }
    }
    routines.values().removeIf(recorded -> recorded.slots().contains(slot));
  }

  void finish() {
    arrays.values().forEach(array -> read(rig.stream(), array));
  }

  private void read(Stream stream, Shadowed<T> array) {
    digest.putBytes(rig.assertMatchesShadow(stream, array));
    rig.note("// %s is read here, and is right".formatted(array));
  }

  /** Adds by a kernel where there is one, else on the host, with the same result. */
  private void add(Stream stream, Shadowed<T> array, Random random) {
    Optional<Shadowed<Integer>> integers = array.as(INT32);
    if (integers.isEmpty()) {
      return;
    }
    int start = random.nextInt(length / 2);
    Shadowed<Integer> part = integers.get().subBuffer(start, random.nextBoolean() ? 1 : length / 2);
    int n = random.nextInt();
    if (rig.info().supports(KERNELS)) {
      Kernels.add(rig, stream, n, part);
    } else {
      int[] values = new int[(int) part.array().length()];
      rig.note(
          "// on %s: a download, an addition on the host, and an upload".formatted(stream.name()));
      stream.copy(part.array(), HostArray.of(values));
      Arrays.setAll(values, k -> values[k] + n);
      stream.copy(HostArray.of(values), part.array());
      part.expectEach(value -> value + n);
    }
  }

  private T value(Random random) {
    return type.read(MemorySegment.ofArray(random.longs(2).toArray()), 0);
  }

  private Shadowed<T> array(int slot) {
    return arrays.computeIfAbsent(
        slot,
        _ -> {
          byte[] bytes = new byte[length * type.byteSize()];
          new Random(contentSeed + slot).nextBytes(bytes);
          return rig.holding(bytes, KINDS.get(slot), type, ROW_MAJOR, length);
        });
  }

  private Stream stream(int lane) {
    return streams.computeIfAbsent(
        lane,
        _ -> {
          Stream stream = rig.keep(rig.device().newStream("s" + streamsMade++));
          rig.note(
              "var %1$s = device.newStream(\"%1$s\");%2$s"
                  .formatted(stream.name(), delaysStreams ? " // its work runs late" : ""));
          if (delaysStreams) {
            rig.probe().delay(stream);
          }
          return stream;
        });
  }
}
