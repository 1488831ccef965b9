package io.corral.impl.coherence;

/** From a node that cannot reach Redis: am I up to date, as far as you know? */
public record Ask(Stamp position) {}
