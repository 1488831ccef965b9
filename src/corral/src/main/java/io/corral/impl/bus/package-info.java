/** The event bus: messages between nodes, and the service that clients call. */
@NullMarked
package io.corral.impl.bus;

import org.jspecify.annotations.NullMarked;
