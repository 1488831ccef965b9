package io.corral.cluster.programs;

/** How much a node's traffic has done since it last started. */
public record Progress(long reads, long localHits, long confirmed) {}
