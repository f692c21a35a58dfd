/**
 * What tests work with: a device, and arrays that are shadowed by a plain Java model. It is not
 * public API.
 */
@NullMarked
package dev.ferry.tck.rig;

import org.jspecify.annotations.NullMarked;
