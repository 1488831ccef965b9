/** Tables in a real PostgreSQL that only the change stream keeps fresh, and their editor. */
@NullMarked
package io.corral.cluster.changes;

import org.jspecify.annotations.NullMarked;
