/** Native actions, and the handles that they are given. */
@NullMarked
package dev.ferry.runtime.interop;

import org.jspecify.annotations.NullMarked;
