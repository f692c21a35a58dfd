package dev.ferry.runtime;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.Multimap;
import dev.ferry.Access;
import dev.ferry.DeviceArray;
import dev.ferry.internal.View;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** The host ranges that have twins on one device (MAP-1 to MAP-4). */
final class Mappings {
  private static final class Mapping {
    final HostRange range;
    final View<?, ?, ?> host;
    final DeviceView<?> twin;

    Mapping(View<?, ?, ?> host, DeviceView<?> twin) {
      range = HostRange.of(host);
      this.host = host;
      this.twin = twin;
    }

    boolean hasEnded() {
      return !host.storage().isOpen() || !twin.isOpen();
    }
  }

  private record Point(Object base, long offset) {
    static Point of(HostRange range) {
      return new Point(range.base(), range.from());
    }
  }

  private final Map<DeviceView<?>, Mapping> byTwin = new HashMap<>();
  private final Map<Object, NavigableMap<Long, Mapping>> byBase = new HashMap<>();
  private final Multimap<Point, Mapping> empty = HashMultimap.create();
  private final Set<Mapping> ofHiddenArrays = new HashSet<>();

  synchronized void checkUnmapped(View<?, ?, ?> host) {
    HostRange range = HostRange.of(host);
    for (Mapping mapping : near(range)) {
      if (mapping.range.overlaps(range)) {
        throw new IllegalStateException(
            "%s bytes of %s are already mapped, as part of %s"
                .formatted(
                    Math.min(range.to(), mapping.range.to())
                        - Math.max(range.from(), mapping.range.from()),
                    host,
                    mapping.host));
      }
    }
  }

  synchronized void add(View<?, ?, ?> host, DeviceView<?> twin) {
    checkUnmapped(host);
    Mapping mapping = new Mapping(host, twin);
    HostRange range = mapping.range;
    twin.markAsTwin();
    byTwin.put(twin, mapping);
    if (range.isEmpty()) {
      empty.put(Point.of(range), mapping);
    } else {
      byBase.computeIfAbsent(range.base(), _ -> new TreeMap<>()).put(range.from(), mapping);
    }
    if (range.hidesItsArray()) {
      ofHiddenArrays.add(mapping);
    }
  }

  synchronized void remove(DeviceView<?> twin) {
    Mapping mapping = byTwin.remove(twin);
    if (mapping != null) {
      HostRange range = mapping.range;
      empty.remove(Point.of(range), mapping);
      ofHiddenArrays.remove(mapping);
      NavigableMap<Long, Mapping> sorted = byBase.get(range.base());
      if (sorted != null && sorted.remove(range.from(), mapping) && sorted.isEmpty()) {
        byBase.remove(range.base());
      }
    }
  }

  synchronized void clear() {
    List.copyOf(byTwin.keySet()).forEach(this::remove);
  }

  synchronized <T> Optional<DeviceArray<T>> twinOf(View<T, ?, ?> host) {
    HostRange range = HostRange.of(host);
    for (Mapping mapping : near(range)) {
      if (mapping.range.contains(range)) {
        long byteOffset = range.from() - mapping.range.from();
        if (byteOffset % host.type().byteSize() != 0) {
          throw new IllegalArgumentException(
              "%s starts %s bytes into the mapped %s, which is no multiple of its %s-byte elements"
                  .formatted(host, byteOffset, mapping.host, host.type().byteSize()));
        }
        return Optional.of(
            new DeviceView<>(
                mapping.twin, host.type(), host.shape().at(byteOffset), Access.READ_WRITE));
      }
    }
    return Optional.empty();
  }

  /**
   * Returns live mappings of the same memory, among them any that contains the range, and one that
   * overlaps it if any does.
   */
  private List<Mapping> near(HostRange range) {
    List<Mapping> found = new ArrayList<>(2);
    if (range.isEmpty()) {
      found.addAll(empty.get(Point.of(range)));
    }
    NavigableMap<Long, Mapping> sorted =
        byBase.getOrDefault(range.base(), Collections.emptyNavigableMap());
    long last = Math.max(range.from(), range.to() - 1);
    Map.Entry<Long, Mapping> floor = sorted.floorEntry(last);
    while (floor != null && floor.getValue().hasEnded()) {
      remove(floor.getValue().twin);
      floor = sorted.floorEntry(last);
    }
    if (floor != null) {
      found.add(floor.getValue());
    }
    if (range.heap() != null) {
      for (Mapping mapping : range.hidesItsArray() ? byTwin.values() : ofHiddenArrays) {
        if (mapping.range.sharesHeapWith(range)) {
          found.add(mapping);
        }
      }
    }
    found.removeIf(Mapping::hasEnded);
    return found;
  }
}
