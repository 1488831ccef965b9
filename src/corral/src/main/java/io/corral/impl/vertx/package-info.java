/** What Corral needs of Vert.x beyond its public API. It uses nothing else of Corral's. */
@NullMarked
package io.corral.impl.vertx;

import org.jspecify.annotations.NullMarked;
