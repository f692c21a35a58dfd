/** The OpenCL backend: objects that own OpenCL handles, and make only {@code checked} calls. */
@NullMarked
package dev.ferry.backend.opencl;

import org.jspecify.annotations.NullMarked;
