/**
 * What every node knows of the change streams: how far each has got, and who reads it. On that rest
 * the bound on a stream's lag (rule 31) and barriers (rule 32). A module reads the changes
 * themselves. It uses {@code coherence}. Call it on the loop, unless a method says otherwise.
 */
@NullMarked
package io.corral.impl.changes;

import org.jspecify.annotations.NullMarked;
