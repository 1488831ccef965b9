package io.corral;

/** What a cache does when its node has no lease, and so may have missed an invalidation. */
public enum Consistency {
  /** It serves nothing cached, and reads go to the origin. */
  STRICT,
  /** It goes on serving its local copies until they expire, or it hears that they are invalid. */
  EVENTUAL
}
