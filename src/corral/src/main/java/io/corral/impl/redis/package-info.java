/**
 * Redis behind the interfaces that the protocol owns: the log in Lua, the entries, and connections
 * that time out and come back by themselves. It runs on the loop.
 */
@NullMarked
package io.corral.impl.redis;

import org.jspecify.annotations.NullMarked;
