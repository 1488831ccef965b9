package io.corral.impl.cache;

import io.corral.Source;

/** What a read gets. */
public record Answer(Copy copy, Source source) {}
