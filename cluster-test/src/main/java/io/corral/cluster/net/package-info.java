/** Links between processes on loopback that can be cut without root. It knows nothing of Corral. */
@NullMarked
package io.corral.cluster.net;

import org.jspecify.annotations.NullMarked;
