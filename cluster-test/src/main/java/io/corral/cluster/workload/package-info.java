/** Generated traffic. */
@NullMarked
package io.corral.cluster.workload;

import org.jspecify.annotations.NullMarked;
