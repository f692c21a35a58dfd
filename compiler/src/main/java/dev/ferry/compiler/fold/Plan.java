package dev.ferry.compiler.fold;

import java.util.List;

/**
 * The launches of one fold, in order.
 *
 * @param workspaceWords how many longs they share
 * @param startsFromZero whether those must be zero before the first launch
 */
public record Plan(List<Launch> launches, long workspaceWords, boolean startsFromZero) {}
