/** Plumbing for connections to PostgreSQL. It uses only the library's plumbing. */
@NullMarked
package io.corral.impl.postgres;

import org.jspecify.annotations.NullMarked;
