/**
 * The read path, the local tier and the entry format. It uses {@code coherence} and {@code flight},
 * reaches Redis through {@link io.corral.impl.cache.EntryStore} and loaders through {@link
 * io.corral.impl.cache.Origin}, and handles values only as bytes.
 */
@NullMarked
package io.corral.impl.cache;

import org.jspecify.annotations.NullMarked;
