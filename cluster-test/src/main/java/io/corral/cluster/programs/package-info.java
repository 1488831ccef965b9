/** What runs in a node's JVM: an application that uses Corral's public API. */
@NullMarked
package io.corral.cluster.programs;

import org.jspecify.annotations.NullMarked;
