/** Tests of Ferry as a whole: under faults, under load, and as a fresh JVM loads it. */
@NullMarked
package dev.ferry.system;

import org.jspecify.annotations.NullMarked;
