/**
 * Reductions, scans and exact sums, written once as IR around the user's term and combiner. Each is
 * a few ordinary launches that share a workspace, so the printers know nothing of them. The
 * exception is a sum on the JVM, whose terms are added outside the printed code.
 */
@NullMarked
package dev.ferry.compiler.fold;

import org.jspecify.annotations.NullMarked;
