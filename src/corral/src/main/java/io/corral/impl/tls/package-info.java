/** Reads and checks certificates: a node's own, and its servers'. It uses {@code config}. */
@NullMarked
package io.corral.impl.tls;

import org.jspecify.annotations.NullMarked;
