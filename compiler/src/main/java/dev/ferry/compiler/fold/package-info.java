/**
 * Reductions, scans and exact sums, written once as IR around the user's term and combiner. Each is
 * a few ordinary launches that share a workspace, so the printers know nothing of them.
 */
@NullMarked
package dev.ferry.compiler.fold;

import org.jspecify.annotations.NullMarked;
