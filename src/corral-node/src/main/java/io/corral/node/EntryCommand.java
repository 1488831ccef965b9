package io.corral.node;

import picocli.CommandLine.Parameters;

/** A command about one entry, and its CACHE and KEY. */
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
abstract class EntryCommand extends ClientCommand {
  @Parameters(index = "0", paramLabel = "CACHE", description = "The cache.")
  String cache;

  @Parameters(
      index = "1",
      paramLabel = "KEY",
      description = "The key; after --, if it starts with -.")
  String key;
}
