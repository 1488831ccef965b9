package io.corral.spi;

/**
 * The invalidations that a node had heard of at some moment. Take one from {@link
 * RunningNode#position} before you look at the origin or change it.
 */
public interface LogPosition {}
