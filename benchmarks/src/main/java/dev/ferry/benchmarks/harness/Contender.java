package dev.ferry.benchmarks.harness;

/**
 * One side of a race. {@code work} does {@code operations} operations and waits for them, and
 * {@code check} throws unless their data arrived. Contenders never share a target, so that one
 * cannot pass on another's work.
 */
public record Contender(long operations, Runnable work, Runnable check) {}
