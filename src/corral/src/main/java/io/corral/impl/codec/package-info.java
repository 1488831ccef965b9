/**
 * The built-in codecs, and what stored bytes mean to clients that have no codec.
 *
 * <p>Start at {@code JsonCodec}. {@code ClassFields} says which fields make up a value, {@code
 * Mappers} sets Jackson up to write and read just those, and {@code Comparison} proves that a value
 * has come back. Most other classes are small modules of those mappers. {@code UserMapper} says
 * what they take from a mapper of the user's.
 */
@NullMarked
package io.corral.impl.codec;

import org.jspecify.annotations.NullMarked;
