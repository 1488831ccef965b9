package io.corral;

/** Why a call failed. The same codes come through Java, the event bus and HTTP. */
public enum ErrorCode {
  /** The request is malformed, or a key, tag or name breaks its limits. */
  BAD_REQUEST(400),
  /** The HTTP token is missing or wrong. */
  UNAUTHORIZED(401),
  /** The origin has no such value. Only HTTP reports this as an error. */
  ABSENT(404),
  /** This node declares no such cache, nor does any that it has asked to forward the call to. */
  UNKNOWN_CACHE(404),
  /** The request holds more than its limit. */
  TOO_LARGE(413),
  /** The loader failed, or there is none. */
  LOAD_FAILED(502),
  /** The write failed or timed out. The origin, or the queue, may have it all the same. */
  WRITE_FAILED(502),
  /** The node's memory budget, the wait for loads or the backlog is full, or the node is closed. */
  OVERLOADED(503),
  /** Some node may still serve the old value. A write has been made; invalidating again is safe. */
  UNCONFIRMED(503),
  /** The loader, or the wait for a permit to call it, took longer than {@code loadTimeout}. */
  LOAD_TIMEOUT(504);

  private final int status;

  ErrorCode(int status) {
    this.status = status;
  }

  /** The HTTP status, which is also the failure code on the event bus. */
  public int status() {
    return status;
  }
}
