/**
 * A driver with no runtime above it, beside a plain Java model. The runtime splits, merges and
 * pools, and so keeps many of a driver's limits out of reach. It is not public API.
 */
@NullMarked
package dev.ferry.tck.bare;

import org.jspecify.annotations.NullMarked;
