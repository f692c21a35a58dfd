/** Loads OpenCL and JOCL, and declares the calls that JOCL does not make well. */
@NullMarked
package dev.ferry.backend.opencl.raw;

import org.jspecify.annotations.NullMarked;
