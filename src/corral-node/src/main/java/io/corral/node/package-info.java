/**
 * A node that runs from a file: the command line, the node file and the HTTP API. Only this package
 * may use vertx-web, YAML, picocli and Prometheus, and nothing in the library uses it.
 */
@NullMarked
package io.corral.node;

import org.jspecify.annotations.NullMarked;
