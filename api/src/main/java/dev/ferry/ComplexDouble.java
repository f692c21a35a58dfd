package dev.ferry;

/**
 * An element of {@link DataType#COMPLEX128}.
 *
 * @param re the real part, stored first
 * @param im the imaginary part
 */
public record ComplexDouble(double re, double im) {}
