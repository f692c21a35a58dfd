package dev.ferry.blas.spi;

import dev.ferry.DeviceArray;

/**
 * The arguments of a column-major {@code gemv}.
 *
 * @param m the rows of {@code a} as it is stored
 * @param n the columns of {@code a} as it is stored
 * @param alpha the factor of the product
 * @param a the matrix
 * @param x the vector that it multiplies
 * @param incrementX the distance in elements between neighbours in {@code x}
 * @param beta the factor of the old {@code y}
 * @param y the target
 * @param incrementY the distance in elements between neighbours in {@code y}
 * @param <T> the Java type of one element
 */
public record Gemv<T>(
    int m,
    int n,
    T alpha,
    Matrix<T> a,
    DeviceArray<T> x,
    int incrementX,
    T beta,
    DeviceArray<T> y,
    int incrementY) {}
