/** Starts the programs as one cluster, and gives them commands. */
@NullMarked
package io.corral.cluster.nodes;

import org.jspecify.annotations.NullMarked;
