/** An origin that counts its loads, and a client for loopback. It knows nothing of Corral. */
@NullMarked
package io.corral.cluster.http;

import org.jspecify.annotations.NullMarked;
