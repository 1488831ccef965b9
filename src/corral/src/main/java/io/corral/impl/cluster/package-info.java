/** What Corral plugs into Hazelcast. It uses {@code config}. */
@NullMarked
package io.corral.impl.cluster;

import org.jspecify.annotations.NullMarked;
