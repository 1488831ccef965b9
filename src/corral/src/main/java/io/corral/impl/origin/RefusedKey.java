package io.corral.impl.origin;

import io.corral.CorralException;

/** A text was no key, so the user's loader was not called. The fault is the caller's. */
public final class RefusedKey extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final CorralException refusal;

  public RefusedKey(CorralException refusal) {
    super(refusal.getMessage(), refusal, false, false);
    this.refusal = refusal;
  }

  CorralException refusal() {
    return refusal;
  }
}
