/** The HTTP caches in front of Corral: how each is told what it may keep, and how it is purged. */
@NullMarked
package io.corral.edge;

import org.jspecify.annotations.NullMarked;
