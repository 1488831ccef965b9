/**
 * A node that runs from a file: its process, its file and the command line. Only this package may
 * use YAML, picocli and Prometheus.
 */
@NullMarked
package io.corral.node;

import org.jspecify.annotations.NullMarked;
