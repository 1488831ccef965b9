/** What happens in a cache, and the one listener that is told of it. It uses {@code value}. */
@NullMarked
package io.corral.impl.event;

import org.jspecify.annotations.NullMarked;
