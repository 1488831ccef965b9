/** Reads and checks the files of a node's own TLS. It uses {@code config}. */
@NullMarked
package io.corral.impl.tls;

import org.jspecify.annotations.NullMarked;
