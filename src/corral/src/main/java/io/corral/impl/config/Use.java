package io.corral.impl.config;

/** What a node's memory is used for. */
public enum Use {
  TIERS("local copies"),
  /** Each cache's meters and hot keys. */
  BOOKKEEPING("bookkeeping"),
  READS("waiting reads"),
  /** On their way from an origin, Redis or a peer to their readers. */
  VALUES("values in flight"),
  WRITES("writes"),
  INVALIDATIONS("invalidations"),
  BODIES("request bodies"),
  RESPONSES("responses"),
  PEERS("answers to other nodes"),
  LISTENERS("events for listeners"),
  REPORTS("operators' calls");

  private final String words;

  Use(String words) {
    this.words = words;
  }

  /** For a message. */
  public String words() {
    return words;
  }
}
