package io.corral.impl.event;

/** How a key was asked for. */
public enum Operation {
  GET,
  GET_ALL,
  /** By a loader, alone or with others. */
  NESTED
}
