/** Programs and providers for the tests that need a JVM of their own. */
@NullMarked
package dev.ferry.system.programs;

import org.jspecify.annotations.NullMarked;
