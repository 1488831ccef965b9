/** What the nodes and the origin saw, and the checker that judges it. It starts no process. */
@NullMarked
package io.corral.cluster.history;

import org.jspecify.annotations.NullMarked;
