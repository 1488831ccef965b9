/** Messages between nodes, over the event bus or pub/sub, and the service that clients call. */
@NullMarked
package io.corral.impl.bus;

import org.jspecify.annotations.NullMarked;
