/**
 * Puts the rooms together into a node that needs no Vert.x instance. The product and the simulation
 * both run it.
 */
@NullMarked
package io.corral.impl.core;

import org.jspecify.annotations.NullMarked;
