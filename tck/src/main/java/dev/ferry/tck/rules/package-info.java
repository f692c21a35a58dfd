/**
 * The tests. Each is an instance method that takes a rig and names its rule. It is not public API.
 */
@NullMarked
package dev.ferry.tck.rules;

import org.jspecify.annotations.NullMarked;
