/** Shows a node's counts through Micrometer. Keys and tags are never labels. */
@NullMarked
package io.corral.impl.metrics;

import org.jspecify.annotations.NullMarked;
