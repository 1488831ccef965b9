/**
 * Chooses the one node that loads a key, and finds loads that wait for each other. It uses {@code
 * value} and {@code coherence}.
 */
@NullMarked
package io.corral.impl.election;

import org.jspecify.annotations.NullMarked;
