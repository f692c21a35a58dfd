package dev.ferry.blas.spi;

/**
 * The arguments of a column-major, strided and batched {@code gemm}.
 *
 * @param count the number of products
 * @param m the rows of {@code c}
 * @param n the columns of {@code c}
 * @param k the number of terms in each sum
 * @param alpha the factor of the product
 * @param a the left operand
 * @param b the right operand
 * @param beta the factor of the old {@code c}
 * @param c the target, whose form is {@code PLAIN}
 * @param <T> the Java type of one element
 */
public record Gemm<T>(
    int count, int m, int n, int k, T alpha, Matrix<T> a, Matrix<T> b, T beta, Matrix<T> c) {}
