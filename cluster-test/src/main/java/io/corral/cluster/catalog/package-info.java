/**
 * What {@code scripts/catalog} and {@code scripts/drill} run. It knows {@code examples/catalog}
 * only as processes, by their HTTP and their database.
 */
@NullMarked
package io.corral.cluster.catalog;

import org.jspecify.annotations.NullMarked;
