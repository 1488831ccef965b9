/**
 * Puts the nodes' answers together: a key's copies, the hot keys, missing nodes, and options that
 * differ.
 *
 * <p>These fields of a node's status are what the findings are made from. {@code docs/observing.md}
 * has those that operators read.
 *
 * <p>{@code log}: its {@code epoch} and {@code position}, and how many invalidations are {@code
 * unlogged}. {@code reached} is the epoch on the server that answers, which differs in a failover.
 * {@code newEpochAgeMs} says when the epoch changed, and {@code serverIsKnown} whether Redis gives
 * its id. {@code admittedInMs} is how long invalidations may still wait for unknown riders.
 *
 * <p>{@code pubSub}: only on a node that talks through Redis. Its {@code refusal} says why Redis
 * forbids that.
 *
 * <p>{@code redisRefusal}: why Redis failed its first check.
 *
 * <p>{@code elections}, {@code redisErrors}, {@code undeclaredInvalidations}: the elections that it
 * takes part in now, and two counts from the metrics.
 *
 * <p>{@code recent}: the kinds of trouble in the last 10 s. Each cache has its own too.
 *
 * <p>{@code invalidations}, and a cache's {@code loads} and {@code writes}: the {@code
 * lastFailure}, with its {@code error} and the {@code share} of recent calls that failed, the
 * {@code lastSuccess}, and the calls that are {@code overdue}.
 */
@NullMarked
package io.corral.impl.report;

import org.jspecify.annotations.NullMarked;
