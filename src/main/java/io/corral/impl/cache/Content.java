package io.corral.impl.cache;

/** An encoded value. Nobody changes its bytes. */
public record Content(String mediaType, byte[] bytes) {}
