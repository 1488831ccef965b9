package io.corral;

/** Where a read found its value. */
public enum Source {
  /** This node's memory. */
  LOCAL,
  /** The shared tier. */
  REDIS,
  /** Another node, which loaded it while this read waited, or held it when Redis did not. */
  PEER,
  /** A load on this node. */
  ORIGIN
}
