/**
 * The built-in codecs, and what stored bytes mean to clients that have no codec.
 *
 * <p>Start at {@code JsonCodec}. {@code ClassFields} says which fields make up a value, {@code
 * Mappers} sets Jackson up to write and read just those, and {@code Comparison} proves that a value
 * has come back. Most other classes are small modules of those mappers. {@code UserMapper} says
 * what they take from a mapper of the user's.
 *
 * <p>Copies save work in two places: {@code Snapshots} spare a miss a second serialization, and
 * {@code Templates} spare a hit its parsing. In both, a {@code ValueSurvey} puts a value's {@code
 * Copier} together from the {@code ClassPlan} of each class.
 */
@NullMarked
package io.corral.impl.codec;

import org.jspecify.annotations.NullMarked;
