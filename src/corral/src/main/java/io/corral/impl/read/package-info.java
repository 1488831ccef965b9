/**
 * One read, from {@code Reader.get} to its answer. It uses {@code load}, {@code tier}, {@code
 * codec} and the rooms below those.
 */
@NullMarked
package io.corral.impl.read;

import org.jspecify.annotations.NullMarked;
