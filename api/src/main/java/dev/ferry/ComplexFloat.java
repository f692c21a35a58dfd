package dev.ferry;

/**
 * An element of {@link DataType#COMPLEX64}.
 *
 * @param re the real part, stored first
 * @param im the imaginary part
 */
public record ComplexFloat(float re, float im) {}
