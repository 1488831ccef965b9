/**
 * Assembles a node from the protocol, Redis and the event bus, and implements the public API on it.
 * Nothing here or below is API.
 */
@NullMarked
package io.corral.impl;

import org.jspecify.annotations.NullMarked;
