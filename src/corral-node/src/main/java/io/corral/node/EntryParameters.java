package io.corral.node;

import picocli.CommandLine.Parameters;

/** The CACHE and KEY of a command about one entry. */
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
final class EntryParameters {
  @Parameters(index = "0", paramLabel = "CACHE", description = "The cache.")
  String cache;

  @Parameters(
      index = "1",
      paramLabel = "KEY",
      description = "The key; after --, if it starts with -.")
  String key;
}
