/** A shop that uses Corral's public API. Read {@code Caches} first. */
@NullMarked
package example.catalog;

import org.jspecify.annotations.NullMarked;
