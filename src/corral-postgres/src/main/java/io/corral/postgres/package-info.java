/** The options that the change stream and the outbox share. */
@NullMarked
package io.corral.postgres;

import org.jspecify.annotations.NullMarked;
