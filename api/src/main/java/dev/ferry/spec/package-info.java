/**
 * The rules of the specification, for Javadoc to link to. This package is documentation alone.
 *
 * <p>The rules use these terms:
 *
 * <ul>
 *   <li>A <i>device array</i> lies in a device's memory.
 *   <li>A <i>pinned array</i> is host memory that the device can reach while the caller goes on.
 *   <li>A <i>plain array</i> is the caller's own Java array or segment, in a {@code HostArray}.
 *   <li>An <i>owner</i> is an array that was allocated, and a <i>view</i> is derived from one.
 *   <li>An <i>operation</i> is a copy, fill, launch or native action that is called on a stream.
 * </ul>
 */
@NullMarked
package dev.ferry.spec;

import org.jspecify.annotations.NullMarked;
