/** What {@code scripts/demo} runs. It reaches Corral only through the nodes' HTTP API. */
@NullMarked
package io.corral.cluster.demo;

import org.jspecify.annotations.NullMarked;
