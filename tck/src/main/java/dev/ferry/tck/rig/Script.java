package dev.ferry.tck.rig;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What a test has done, as lines of Java, and which of them a wrong byte can be traced to. */
public final class Script {
  private static final int MOST_STEPS_SHOWN = 16;
  private static final int MOST_REMARKS_SHOWN = 8;
  private static final int MOST_BYTES_TRACED = 6;

  private record Step(Supplier<String> line, @Nullable Span<?> source, @Nullable Span<?> target) {
    boolean writes(Place place) {
      return target != null
          && target.storage() == place.storage()
          && target.indexOf(place.position()) >= 0;
    }
  }

  private record Place(Object storage, long position) {}

  private final IdentityHashMap<Object, Step> declarations = new IdentityHashMap<>();
  private final List<Step> steps = new ArrayList<>();

  /** Adds the line that makes {@code storage}. */
  public void declare(Object storage, String line) {
    steps.add(new Step(() -> line, null, Span.of(storage, 0, 0)));
    declarations.put(storage, steps.getLast());
  }

  /** Adds a line that writes no byte, such as a wait. */
  public void remark(String line) {
    steps.add(new Step(() -> line, null, null));
  }

  /** Adds a line that writes {@code target}. */
  public void write(Supplier<String> line, Span<?> target) {
    steps.add(new Step(line, null, target));
  }

  /** Adds a line that gives each byte of {@code target} the same byte of {@code source}. */
  public void copy(Supplier<String> line, Span<?> source, Span<?> target) {
    steps.add(new Step(line, source, target));
  }

  /** Forgets the steps, whose results have been found right. */
  public void clear() {
    steps.clear();
  }

  /** Forgets {@code storage}, which is gone. */
  public void forget(Object storage) {
    declarations.remove(storage);
  }

  /** Returns every line. */
  public List<String> lines() {
    return steps.stream().map(step -> step.line().get()).toList();
  }

  /**
   * Returns the lines that bear on one byte, each on a line of its own: those that wrote it or the
   * bytes that it was copied from, and the write that came nearest to it without touching it.
   */
  public String trace(Object storage, long position) {
    Place wrong = new Place(storage, position);
    List<Place> traced = origins(wrong);
    List<Integer> writers = indices(step -> traced.stream().anyMatch(step::writes));
    writers = writers.subList(Math.max(0, writers.size() - MOST_STEPS_SHOWN), writers.size());
    TreeMap<Integer, String> shown = new TreeMap<>();
    writers.forEach(k -> shown.put(k, ""));
    nearestMiss(wrong).ifPresent(k -> shown.putIfAbsent(k, " // the nearest write to other bytes"));
    if (!shown.isEmpty()) {
      int first = shown.firstKey();
      indices(step -> step.target() == null).reversed().stream()
          .filter(k -> k >= first - 1)
          .limit(MOST_REMARKS_SHOWN)
          .forEach(k -> shown.put(k, ""));
    }
    StringBuilder text = new StringBuilder();
    traced.reversed().stream()
        .map(place -> declarations.get(place.storage()))
        .filter(Objects::nonNull)
        .distinct()
        .forEach(step -> text.append("\n  ").append(step.line().get()));
    shown.forEach(
        (k, comment) -> text.append("\n  ").append(steps.get(k).line().get()).append(comment));
    long hidden = steps.stream().filter(step -> !isDeclaration(step)).count() - shown.size();
    return text + (hidden == 0 ? "" : "\n  // Other steps, which are left out: " + hidden);
  }

  /** Follows a byte back through the copies that should have brought it. */
  private List<Place> origins(Place wrong) {
    List<Place> places = new ArrayList<>(List.of(wrong));
    for (Step step : steps.reversed()) {
      Span<?> source = step.source();
      if (source != null && places.size() < MOST_BYTES_TRACED && step.writes(places.getLast())) {
        long index = requireNonNull(step.target()).indexOf(places.getLast().position());
        places.add(new Place(source.storage(), source.positionOf(index)));
      }
    }
    return places;
  }

  /** A write that overruns does not claim the bytes that it spoils. */
  private Optional<Integer> nearestMiss(Place wrong) {
    return indices(
            step ->
                step.target() != null
                    && step.target().storage() == wrong.storage()
                    && !isDeclaration(step)
                    && !step.writes(wrong))
        .reversed()
        .stream()
        .min(
            Comparator.comparingLong(
                k -> requireNonNull(steps.get(k).target()).distanceTo(wrong.position())));
  }

  private static boolean isDeclaration(Step step) {
    return step.target() != null && step.target().runBytes() == 0;
  }

  private List<Integer> indices(Predicate<Step> wanted) {
    return IntStream.range(0, steps.size()).filter(k -> wanted.test(steps.get(k))).boxed().toList();
  }
}
