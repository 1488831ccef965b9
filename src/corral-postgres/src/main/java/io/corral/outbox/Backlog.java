package io.corral.outbox;

/**
 * What an outbox holds at one moment.
 *
 * @param rows how many wait or are being relayed, those of a later format included
 * @param ageSeconds of the oldest of them, or 0
 */
record Backlog(long rows, double ageSeconds, long setAside, long ofLaterFormat) {}
