/**
 * What reads and writes share of a loader: its interface, its limit and its nested reads. It uses
 * {@code election} and the rooms below that.
 */
@NullMarked
package io.corral.impl.load;

import org.jspecify.annotations.NullMarked;
