package dev.ferry.benchmarks.harness;

import java.lang.foreign.MemorySegment;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * One way to run a kernel that has a scalar {@code a}, a source {@code x} and a target {@code y}.
 *
 * @param sweep runs the kernel once for each value of {@code a}, in order, and waits
 * @param target returns the bytes of {@code y}
 */
public record Sweeper(Consumer<float[]> sweep, Supplier<MemorySegment> target) {}
