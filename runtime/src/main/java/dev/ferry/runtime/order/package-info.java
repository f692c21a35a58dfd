/**
 * Keeps the promise that a program has one result: numbers each stream's operations, remembers
 * which touched which bytes, and turns conflicts into waits.
 *
 * <p>There is no device-wide lock. An operation holds its stream's turn throughout, and the locks
 * of its blocks, all at once and in a fixed order, only while it registers its ranges. It then
 * waits only for operations that registered before it, so waits cannot form a cycle.
 */
@NullMarked
package dev.ferry.runtime.order;

import org.jspecify.annotations.NullMarked;
